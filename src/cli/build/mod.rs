//! `build`: one engine's worker, compiled the user's way, as one file.

pub mod manifest;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use manifest::{Origin, Package};
use tensormark_protocol::module_file::ModuleFile;
use tensormark_suite::Engine;

use super::args::BuildArgs;
use super::exit::{Exit, refusal};
use super::files::Output;
use super::sources::{self, Workshop, output_of, perform};
use super::terminal;

const TARGET: &str = "wasm32-unknown-unknown";
/// Opens the glue, so that a module of the wrong engine is refused without running it.
const ENGINE_MARK: &str = "// engine: ";

pub(super) fn engine_of(module: &ModuleFile) -> Option<Engine> {
    Engine::from_name(module.glue.lines().next()?.strip_prefix(ENGINE_MARK)?)
}

pub(super) fn build(args: &BuildArgs) -> Result<Exit> {
    let engine = args.engine;
    let output = Output::check(&args.output.clone().unwrap_or_else(|| format!("{engine}.js").into()), None)?;
    let workshop = Workshop::open()?;
    workshop.require(&["wasm-target", "wasm-bindgen"])?;

    let (origin, label) = match (&args.path, &args.version) {
        (Some(path), _) => checkout(&workshop, path)?,
        (None, Some(version)) => (Origin::Release(version.clone()), format!("release {version}")),
        (None, None) => (Origin::Pinned, "the pinned release".into()),
    };
    let retargeted = manifest::retarget(sources::manifest(), engine, &origin)?;
    workshop.write("Cargo.toml", retargeted.to_string().as_bytes())?;
    let features = ["--no-default-features", "--features", engine.name()];
    let used = packages(
        workshop.command("cargo").arg("metadata").args(features).args(["--filter-platform", TARGET]),
    )
    .with_context(|| format!("Cargo cannot get {engine} from {label}"))?;
    manifest::verify(engine, &origin, &used)?;

    let rustflags = args.rustflags.clone().unwrap_or_else(default_rustflags);
    let source = without_home(&format!("{label}, rustflags \"{rustflags}\""));
    let mut cargo = workshop.command("cargo");
    cargo.args(["build", "--target", TARGET, "--profile", "worker", "--bin", engine.name()]).args(features);
    cargo.env("RUSTFLAGS", &rustflags).env("CARGO_PROFILE_WORKER_OPT_LEVEL", &args.opt_level);
    perform(cargo.env("TENSORMARK_MODULE_SOURCE", &source)).with_context(|| {
        format!("{engine} from {source} does not compile with this version of tensormark")
    })?;

    output.write(bind(&workshop, engine)?.to_text().as_bytes())?;
    let name = toml::Value::from(output.name.to_string_lossy().as_ref());
    terminal::note(&format!(
        "Built {engine} from {source}. Name it in a suite:\n\n[[contenders]]\nengine = \"{engine}\"\nmodule = {name}"
    ));
    Ok(Exit::Passed)
}

/// With words for it that name its commit, but not where it lies: reports get shared.
fn checkout(workshop: &Workshop, path: &Path) -> Result<(Origin, String)> {
    let manifest = path.join("Cargo.toml").canonicalize();
    let manifest =
        manifest.map_err(|error| refusal!("--path {} has no Cargo.toml: {error}", path.display()))?;
    let folder = manifest.parent().unwrap_or(path);
    let members = packages(
        workshop.command("cargo").args(["metadata", "--no-deps", "--manifest-path"]).arg(&manifest),
    )?;

    let git = |args: &[&str]| output_of(Command::new("git").arg("-C").arg(folder).args(args)).ok();
    // A folder may lie inside some other project's repository without being part of it.
    let commit =
        git(&["ls-files", "--error-unmatch", "Cargo.toml"]).and(git(&["rev-parse", "--short=12", "HEAD"]));
    let state = match commit.zip(git(&["status", "--porcelain"])) {
        Some((commit, changes)) => {
            format!("at commit {commit}{}", if changes.is_empty() { "" } else { " (dirty)" })
        }
        None => "outside git".into(),
    };
    let name = folder.file_name().unwrap_or_default().display();
    Ok((Origin::Checkout(members), format!("checkout {name} {state}")))
}

fn packages(metadata: &mut Command) -> Result<Vec<Package>> {
    #[derive(serde::Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }

    Ok(serde_json::from_str::<Metadata>(&output_of(metadata.args(["--format-version", "1"]))?)?.packages)
}

/// The flags of the site's own workers.
fn default_rustflags() -> String {
    let config: toml::Table = include_str!("../../../.cargo/config.toml").parse().expect("Cargo has read it");
    let flags = config["target"][TARGET]["rustflags"].as_array().into_iter().flatten();
    flags.filter_map(toml::Value::as_str).collect::<Vec<_>>().join(" ")
}

fn without_home(text: &str) -> String {
    match dirs::home_dir().filter(|home| home.parent().is_some()) {
        Some(home) => text.replace(home.to_string_lossy().as_ref(), "~"),
        None => text.into(),
    }
}

fn bind(workshop: &Workshop, engine: Engine) -> Result<ModuleFile> {
    let bound = tempfile::tempdir()?;
    let wasm = workshop.target.join(format!("{TARGET}/worker/{engine}.wasm"));
    let flags = ["--target", "no-modules", "--no-typescript", "--out-name", "module", "--out-dir"];
    perform(workshop.command("wasm-bindgen").args(flags).arg(bound.path()).arg(wasm))?;
    let glue = fs::read_to_string(bound.path().join("module.js"))?;
    Ok(ModuleFile {
        glue: format!("{ENGINE_MARK}{engine}\n{glue}"),
        wasm: fs::read(bound.path().join("module_bg.wasm"))?,
    })
}
