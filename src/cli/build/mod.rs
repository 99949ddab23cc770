//! `build`: one engine's worker, compiled the user's way, as one file.

pub mod origin;
pub mod workspace;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;
use origin::{Origin, strays};
use tensormark_protocol::module_file::ModuleFile;
use tensormark_suite::Engine;
use workspace::Workspace;

use super::args::BuildArgs;
use super::build_dir::{BuildDir, perform};
use super::exit::Exit;
use super::files::Output;
use super::sources::{Sources, read_toml};
use super::terminal;

const TARGET: &str = "wasm32-unknown-unknown";
/// The section of .cargo/config.toml whose flags every module needs, whatever `--rustflags` says.
const ANY_WASM: &str = r#"cfg(target_arch = "wasm32")"#;
/// Opens the glue, so that a module of the wrong engine is refused without running it.
const ENGINE_MARK: &str = "// engine: ";

pub(super) fn engine_of(module: &ModuleFile) -> Option<Engine> {
    Engine::from_name(module.glue.lines().next()?.strip_prefix(ENGINE_MARK)?)
}

pub(super) fn build(args: &BuildArgs) -> Result<Exit> {
    let engine = args.engine;
    let output = Output::check(&args.output.clone().unwrap_or_else(|| format!("{engine}.js").into()), None)?;
    let build_dir = BuildDir::open()?;
    build_dir.require(&["wasm-target", "wasm-bindgen"])?;

    let (origin, label) = match (&args.path, &args.version) {
        (Some(path), _) => Origin::checkout(path)?,
        (None, Some(version)) => (Origin::Release(version.clone()), format!("release {version}")),
        (None, None) => (Origin::Pinned, "the pinned release".into()),
    };
    let Workspace { sources, profile, .. } = resolve(&build_dir, engine, &origin, &label)?;

    let rustflags = args.rustflags.clone().unwrap_or_else(|| site_rustflags(&sources, TARGET));
    let source = without_home(&format!("{label}, rustflags \"{rustflags}\""));
    let opt_level = format!("CARGO_PROFILE_{}_OPT_LEVEL", profile.to_uppercase().replace('-', "_"));
    let mut cargo = build_dir.command("cargo");
    cargo.args(["build", "--target", TARGET, "--profile", &profile]);
    cargo.args(["--bin", engine.name(), "--features", engine.name()]);
    cargo.env("RUSTFLAGS", format!("{rustflags} {}", site_rustflags(&sources, ANY_WASM)));
    cargo.env(opt_level, &args.opt_level).env("TENSORMARK_MODULE_SOURCE", &source);
    perform(&mut cargo).with_context(|| {
        format!("{engine} from {source} does not compile with this version of tensormark")
    })?;

    let wasm = build_dir.target.join(format!("{TARGET}/{profile}/{engine}.wasm"));
    output.write(bind(&build_dir, engine, &wasm)?.to_text().as_bytes())?;
    let name = toml::Value::from(output.name.to_string_lossy().as_ref());
    terminal::note(&format!(
        "Built {engine} from {source}. Name it in a suite:\n\n[[contenders]]\nengine = \"{engine}\"\nmodule = {name}"
    ));
    Ok(Exit::Passed)
}

/// Writes a workspace in which Cargo takes all of the engine from its origin.
fn resolve(build_dir: &BuildDir, engine: Engine, origin: &Origin, label: &str) -> Result<Workspace> {
    let used_by = |workspace: &Workspace| {
        build_dir.write(&workspace.sources)?;
        let options = ["--features", engine.name(), "--filter-platform", TARGET].map(String::from);
        origin::packages(MetadataCommand::new().current_dir(&build_dir.folder).other_options(options))
            .with_context(|| format!("Cargo cannot get {engine} from {label}"))
    };
    let mut workspace = Workspace::of_one(engine, origin)?;
    let mut used = used_by(&workspace)?;
    let mut pinned = Vec::new();
    while let Origin::Release(version) = origin
        && let strays = strays(version, &workspace.engine_crates, &used)
        && strays.iter().any(|name| !pinned.contains(name))
    {
        pinned.extend(strays);
        workspace.pin(&pinned, version);
        used = used_by(&workspace)?;
    }
    origin.verify(&workspace.engine_crates, &used)?;
    Ok(workspace)
}

fn site_rustflags(sources: &Sources, target: &str) -> String {
    let config = read_toml(sources, ".cargo/config.toml");
    let flags = config["target"][target]["rustflags"].as_array().into_iter().flatten();
    flags.filter_map(toml::Value::as_str).collect::<Vec<_>>().join(" ")
}

fn without_home(text: &str) -> String {
    match dirs::home_dir().filter(|home| home.parent().is_some()) {
        Some(home) => text.replace(home.to_string_lossy().as_ref(), "~"),
        None => text.into(),
    }
}

fn bind(build_dir: &BuildDir, engine: Engine, wasm: &Path) -> Result<ModuleFile> {
    let bound = tempfile::tempdir()?;
    let flags = ["--target", "no-modules", "--no-typescript", "--out-name", "module", "--out-dir"];
    perform(build_dir.command("wasm-bindgen").args(flags).arg(bound.path()).arg(wasm))?;
    let glue = fs::read_to_string(bound.path().join("module.js"))?;
    Ok(ModuleFile {
        glue: format!("{ENGINE_MARK}{engine}\n{glue}"),
        wasm: fs::read(bound.path().join("module_bg.wasm"))?,
    })
}
