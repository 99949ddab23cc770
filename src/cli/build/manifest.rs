//! Pointing our Cargo manifest at another copy of an engine, and proving that Cargo took it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;
use tensormark_suite::Engine;
use toml::{Table, Value};

use crate::cli::exit::refusal;

const WASM: &str = r#"cfg(target_arch = "wasm32")"#;

/// One entry of `cargo metadata`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
}

/// Where the engine's crates come from.
pub enum Origin {
    /// The release that the site has.
    Pinned,
    Release(String),
    /// The members of the checkout's workspace.
    Checkout(Vec<Package>),
}

/// The engine's crates that we depend on directly.
fn crates(engine: Engine) -> &'static [&'static str] {
    match engine {
        Engine::BurnNdarray => &["burn-ndarray", "burn-tensor"],
        Engine::BurnFlex => &["burn-flex", "burn-tensor"],
        Engine::Candle => &["candle-core", "candle-nn"],
        Engine::OnnxRuntime => &[],
    }
}

pub fn retarget(mut manifest: Table, engine: Engine, origin: &Origin) -> Result<Table> {
    match origin {
        Origin::Pinned => return Ok(manifest),
        Origin::Release(version) => crates(engine).iter().for_each(|name| pin(&mut manifest, name, version)),
        Origin::Checkout(members) => {
            for name in crates(engine) {
                let member = members.iter().find(|member| member.name == *name);
                let member = member
                    .ok_or_else(|| refusal!("the checkout has no crate {name}, which {engine} needs"))?;
                // Cargo ignores a patch whose version is not the one asked for.
                pin(&mut manifest, name, &member.version);
            }
            let patches = members.iter().map(|member| {
                let folder = member.manifest_path.with_file_name("").to_string_lossy().into_owned();
                (member.name.clone(), table("path", folder.into()))
            });
            manifest.insert("patch".into(), table("crates-io", Value::Table(patches.collect())));
        }
    }
    drop_other_engines(&mut manifest, engine);
    Ok(manifest)
}

fn table(key: &str, value: Value) -> Value {
    Value::Table(Table::from_iter([(key.into(), value)]))
}

fn pin(manifest: &mut Table, name: &str, version: &str) {
    manifest["target"][WASM]["dependencies"][name]["version"] = format!("={version}").into();
}

/// Their pinned versions would clash with this engine's: the two burn back ends share crates.
fn drop_other_engines(manifest: &mut Table, engine: Engine) {
    let is_foreign = |name: &str| {
        let of_an_engine = Engine::BUILT_IN.iter().any(|&other| crates(other).contains(&name));
        name == "burn-optim" || (of_an_engine && !crates(engine).contains(&name))
    };
    if let Some(dependencies) = manifest["target"][WASM]["dependencies"].as_table_mut() {
        dependencies.retain(|name, _| !is_foreign(name));
    }
    let features = manifest["features"].as_table_mut().into_iter().flatten();
    for enabled in features.filter_map(|(_, enabled)| enabled.as_array_mut()) {
        enabled.retain(|entry| {
            let entry = entry.as_str().unwrap_or_default();
            let dependency = entry.strip_prefix("dep:").or(entry.split_once('/').map(|(name, _)| name));
            !dependency.is_some_and(|name| is_foreign(name.trim_end_matches('?')))
        });
    }
}

/// `used` lists the packages that Cargo resolved for the module.
pub fn verify(engine: Engine, origin: &Origin, used: &[Package]) -> Result<()> {
    for name in crates(engine) {
        ensure!(used.iter().any(|package| package.name == *name), "Cargo would build without {name}");
    }
    for Package { name, version, manifest_path } in used {
        match origin {
            Origin::Pinned => {}
            Origin::Release(wanted) => ensure!(
                version == wanted || !crates(engine).contains(&name.as_str()),
                "Cargo would use {name} {version}, not {wanted}"
            ),
            Origin::Checkout(members) => ensure!(
                members.iter().all(|member| member.name != *name || member.manifest_path == *manifest_path),
                "Cargo would use {name} {version} from outside the checkout; make the checkout's crates \
                 depend on each other's versions"
            ),
        }
    }
    Ok(())
}
