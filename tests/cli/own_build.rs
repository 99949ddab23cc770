//! The workspace that `tensormark build` generates, and where its engine comes from.

use std::collections::BTreeSet;

use cargo_metadata::{Dependency, MetadataCommand};
use tensormark::cli::build::origin::{Origin, Package, strays};
use tensormark::cli::build::workspace::Workspace;
use tensormark_suite::Engine;

use crate::support::Sandbox;

fn package(folder: &str, name: &str) -> Package {
    let manifest_path = format!("{folder}/{name}/Cargo.toml").into();
    Package { name: name.into(), version: "0.99.0-pre.1".into(), manifest_path, dependencies: Vec::new() }
}

fn checkout(names: &[&str]) -> Vec<Package> {
    names.iter().map(|name| package("/checkout", name)).collect()
}

/// What Cargo finds that any member wants of burn or candle.
fn engine_dependencies(workspace: &Workspace) -> Vec<Dependency> {
    let sandbox = Sandbox::new();
    workspace.sources.iter().for_each(|(path, bytes)| drop(sandbox.write(path, bytes)));
    let metadata = MetadataCommand::new().manifest_path(sandbox.path("Cargo.toml")).no_deps().exec().unwrap();
    let all = metadata.packages.into_iter().flat_map(|member| member.dependencies);
    all.filter(|it| it.name.starts_with("burn") || it.name.starts_with("candle")).collect()
}

#[test]
fn another_release_is_not_held_back_by_the_other_engines() {
    for (engine, crates) in [
        (Engine::BurnNdarray, ["burn-ndarray", "burn-tensor"]),
        (Engine::BurnFlex, ["burn-flex", "burn-tensor"]),
        (Engine::Candle, ["candle-core", "candle-nn"]),
    ] {
        let workspace = Workspace::of_one(engine, &Origin::Release("0.1.2".into())).unwrap();
        assert!(crates.iter().all(|name| workspace.engine_crates.contains(&name.to_string())));
        let wanted: BTreeSet<_> =
            engine_dependencies(&workspace).iter().map(|it| format!("{}{}", it.name, it.req)).collect();
        assert_eq!(wanted, workspace.engine_crates.iter().map(|name| format!("{name}=0.1.2")).collect());
        let foreign = Engine::BUILT_IN.into_iter().filter(|other| *other != engine).map(Engine::name);
        for name in foreign.chain(["burn-optim"]) {
            assert!(!workspace.engine_crates.iter().any(|it| it.starts_with(name)), "{name} in {engine}");
        }
    }
}

#[test]
fn a_release_is_not_mixed_with_the_crates_of_a_later_one() {
    let used = [
        ("burn-flex", "0.22.0", "burn-std burn-apart gemm"),
        ("burn-std", "0.22.1", "burn-newer"),
        ("burn-newer", "0.22.1", ""),
        ("burn-apart", "1.4.0", ""),
        ("gemm", "0.22.1", ""),
    ];
    let used = used.map(|(name, version, dependencies)| Package {
        version: version.into(),
        dependencies: dependencies.split_whitespace().map(String::from).collect(),
        ..package("/registry", name)
    });
    let mut workspace = Workspace::of_one(Engine::BurnFlex, &Origin::Release("0.22.0".into())).unwrap();
    let strays = strays("0.22.0", &workspace.engine_crates, &used);
    assert_eq!(strays, ["burn-std"]);
    workspace.pin(&strays, "0.22.0");
    let pinned = engine_dependencies(&workspace).into_iter().find(|it| it.name == "burn-std").unwrap();
    assert_eq!([pinned.req.to_string(), pinned.target.unwrap().to_string()], ["=0.22.0", "cfg(any())"]);
}

#[test]
fn a_checkout_supplies_every_crate_whatever_its_version() {
    let pinned = Workspace::of_one(Engine::BurnFlex, &Origin::Pinned).unwrap();
    let names: Vec<_> = pinned.engine_crates.iter().map(String::as_str).chain(["burn-backend"]).collect();
    let workspace = Workspace::of_one(Engine::BurnFlex, &Origin::Checkout(checkout(&names))).unwrap();
    for (theirs, ours) in engine_dependencies(&workspace).iter().zip(engine_dependencies(&pinned)) {
        assert_eq!(theirs.req.to_string(), "=0.99.0-pre.1");
        assert_eq!((&theirs.features, theirs.uses_default_features), (&ours.features, false));
    }
    let root: toml::Table = toml::from_slice(&workspace.sources["Cargo.toml"]).unwrap();
    assert_eq!(root["patch"]["crates-io"]["burn-backend"]["path"].as_str(), Some("/checkout/burn-backend/"));
}

#[test]
fn a_checkout_that_lacks_a_crate_is_refused() {
    let origin = Origin::Checkout(checkout(&["candle-core"]));
    let error = Workspace::of_one(Engine::Candle, &origin).err().unwrap();
    assert!(error.to_string().contains("no crate candle-nn"));
}

#[test]
fn a_crate_from_elsewhere_fails_the_build() {
    let (members, crates) =
        (checkout(&["candle-core", "candle-nn"]), ["candle-core".into(), "candle-nn".into()]);
    let origin = Origin::Checkout(members.clone());
    let with = |extra: &str| [&members[..], &[package("/registry", extra)]].concat();
    origin.verify(&crates, &with("gemm")).unwrap();
    let error = origin.verify(&crates, &with("candle-core")).unwrap_err();
    assert!(error.to_string().contains("from outside the checkout"));
    origin.verify(&crates, &members[..1]).unwrap_err();
    Origin::Release("0.99.0-pre.1".into()).verify(&crates, &members).unwrap();
    Origin::Release("0.98.0".into()).verify(&crates, &members).unwrap_err();
}
