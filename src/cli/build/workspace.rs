//! Our workspace, cut down to one engine's module and pointed at the wanted copy of that engine.
//!
//! Cargo resolves a workspace as a whole, with every optional and dev-dependency. What this module does
//! not use must go, since its pinned versions would clash: the two burn back ends share crates.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use tensormark_suite::Engine;
use toml::{Table, Value};

use super::origin::{Origin, Package};
use crate::cli::exit::usage_error;
use crate::cli::sources::{self, Sources, read_toml, write_toml};

pub struct Workspace {
    pub sources: Sources,
    /// The adapter's dependencies that its manifest pins with `=`.
    pub engine_crates: Vec<String>,
    /// The one with which the site builds this engine.
    pub profile: String,
    adapter_manifest: String,
}

impl Workspace {
    pub fn of_one(engine: Engine, origin: &Origin) -> Result<Self> {
        let mut sources = sources::carried();
        let members: Vec<String> =
            sources.keys().filter(|path| member_folder(path).is_some()).cloned().collect();
        let mut adapter = None;
        for path in &members {
            let mut manifest = read_toml(&sources, path);
            keep_only_builds(&mut manifest);
            if manifest.get("features").is_some_and(|features| features.get(engine.name()).is_some()) {
                keep_only_feature(&mut manifest, engine.name());
                adapter = member_folder(path).zip(Some(repin(&mut manifest, engine, origin)?));
            }
            write_toml(&mut sources, path, &manifest);
        }
        let (folder, engine_crates) = adapter.with_context(|| format!("no crate builds {engine}"))?;
        let profile = site_profile(&sources, engine).with_context(|| format!("the site has no {engine}"))?;
        let root = root_manifest(read_toml(&sources, "Cargo.toml"), folder, &profile, origin);
        write_toml(&mut sources, "Cargo.toml", &root);
        Ok(Self { sources, engine_crates, profile, adapter_manifest: format!("{folder}/Cargo.toml") })
    }

    /// Holds more crates to a version. They are listed for a target that never matches, so none is built for it.
    pub fn pin(&mut self, crates: &[String], version: &str) {
        let mut manifest = read_toml(&self.sources, &self.adapter_manifest);
        let pins = crates.iter().map(|name| (name.clone(), format!("={version}").into())).collect();
        let targets = manifest["target"].as_table_mut().expect("an engine is a dependency for wasm only");
        targets.insert("cfg(any())".into(), table("dependencies", Value::Table(pins)));
        write_toml(&mut self.sources, &self.adapter_manifest, &manifest);
    }
}

fn site_profile(sources: &Sources, engine: Engine) -> Option<String> {
    let binary = format!(r#"data-bin="{engine}""#);
    let link = sources::module_links(sources).find(|link| link.contains(&binary))?;
    Some(link.split_once(r#"data-cargo-profile=""#)?.1.split_once('"')?.0.into())
}

fn member_folder(manifest_path: &str) -> Option<&str> {
    manifest_path.strip_suffix("/Cargo.toml").filter(|folder| folder.matches('/').count() == 1)
}

/// Calls `change` on the manifest, and on its section for each target.
fn each_section(manifest: &mut Table, mut change: impl FnMut(&mut Table)) {
    change(manifest);
    let targets = manifest.get_mut("target").and_then(Value::as_table_mut).into_iter().flatten();
    targets.filter_map(|(_, section)| section.as_table_mut()).for_each(change);
}

fn each_dependency_list(manifest: &mut Table, mut change: impl FnMut(&mut Table)) {
    each_section(manifest, |section| {
        section.get_mut("dependencies").and_then(Value::as_table_mut).into_iter().for_each(&mut change);
    });
}

fn keep_only_builds(manifest: &mut Table) {
    each_section(manifest, |section| {
        section.retain(|key, _| !matches!(key, "dev-dependencies" | "test" | "bench"));
    });
}

/// Drops the optional dependencies that this feature does not turn on.
fn keep_only_feature(manifest: &mut Table, feature: &str) {
    let (mut enabled, mut pending) = (BTreeSet::new(), vec![feature.to_owned()]);
    while let Some(entry) = pending.pop() {
        let implied = manifest["features"].get(&entry).and_then(Value::as_array).into_iter().flatten();
        pending.extend(implied.filter_map(Value::as_str).map(String::from));
        enabled.insert(entry);
    }
    // The others stay declared, since the code names them.
    let features = manifest["features"].as_table_mut().into_iter().flatten();
    features
        .filter(|(name, _)| !enabled.contains(*name))
        .for_each(|(_, other)| *other = Value::Array(Vec::new()));
    each_dependency_list(manifest, |list| {
        list.retain(|name, entry| {
            entry.get("optional").is_none() || enabled.contains(&format!("dep:{name}"))
        });
    });
}

/// Returns the engine's crates.
fn repin(manifest: &mut Table, engine: Engine, origin: &Origin) -> Result<Vec<String>> {
    let (mut engine_crates, mut missing) = (Vec::new(), None);
    each_dependency_list(manifest, |list| {
        for (name, entry) in list {
            let requirement = if entry.is_table() { entry.get_mut("version") } else { Some(entry) };
            let Some(Value::String(requirement)) = requirement else { continue };
            if !requirement.starts_with('=') {
                continue;
            }
            engine_crates.push(name.clone());
            match origin {
                Origin::Pinned => {}
                Origin::Release(version) => *requirement = format!("={version}"),
                // Cargo ignores a patch whose version is not the one asked for.
                Origin::Checkout(members) => match members.iter().find(|member| member.name == *name) {
                    Some(member) => *requirement = format!("={}", member.version),
                    None => {
                        missing = Some(usage_error!("the checkout has no crate {name}, which {engine} needs"))
                    }
                },
            }
        }
    });
    missing.map_or(Ok(engine_crates), Err)
}

/// Without the app. The crates that the adapter depends on are members without being listed.
fn root_manifest(mut root: Table, adapter_folder: &str, profile: &str, origin: &Origin) -> Table {
    root.retain(|key, _| matches!(key, "workspace" | "profile"));
    // Other profiles name packages that are not here, and Cargo would warn of each.
    let profiles = root["profile"].as_table_mut().expect("the root has profiles");
    let parent = |name: &String| Some(profiles.get(name)?.get("inherits")?.as_str()?.to_owned());
    let used: Vec<_> = std::iter::successors(Some(profile.to_owned()), parent).collect();
    profiles.retain(|name, _| used.iter().any(|it| it == name));

    let workspace = root["workspace"].as_table_mut().expect("the root has a workspace");
    workspace.remove("default-members");
    workspace.insert("members".into(), vec![adapter_folder].into());
    // The app's edition implied it.
    workspace.insert("resolver".into(), "3".into());
    if let Origin::Checkout(members) = origin {
        let patch = |member: &Package| {
            let folder = member.manifest_path.with_file_name("").to_string_lossy().into_owned();
            (member.name.clone(), table("path", folder.into()))
        };
        root.insert("patch".into(), table("crates-io", Value::Table(members.iter().map(patch).collect())));
    }
    root
}

fn table(key: &str, value: Value) -> Value {
    Value::Table(Table::from_iter([(key.into(), value)]))
}
