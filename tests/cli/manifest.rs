//! Pointing the manifest at another copy of an engine.

use tensormark::cli::build::manifest::{Origin, Package, retarget, verify};
use tensormark_suite::Engine;
use toml::Table;

fn ours() -> Table {
    include_str!("../../Cargo.toml").parse().unwrap()
}

fn dependencies(manifest: &Table) -> &toml::Value {
    &manifest["target"][r#"cfg(target_arch = "wasm32")"#]["dependencies"]
}

fn package(folder: &str, name: &str) -> Package {
    let manifest_path = format!("{folder}/{name}/Cargo.toml").into();
    Package { name: name.into(), version: "0.99.0-pre.1".into(), manifest_path }
}

fn checkout(names: &[&str]) -> Vec<Package> {
    names.iter().map(|name| package("/checkout", name)).collect()
}

#[test]
fn a_checkout_supplies_every_crate_whatever_its_version() {
    let origin = Origin::Checkout(checkout(&["burn-flex", "burn-tensor", "burn-optim", "burn-backend"]));
    let manifest = retarget(ours(), Engine::BurnFlex, &origin).unwrap();
    for name in ["burn-flex", "burn-tensor"] {
        assert_eq!(dependencies(&manifest)[name]["version"].as_str(), Some("=0.99.0-pre.1"));
        assert_eq!(dependencies(&manifest)[name]["features"], dependencies(&ours())[name]["features"]);
    }
    assert_eq!(
        manifest["patch"]["crates-io"]["burn-backend"]["path"].as_str(),
        Some("/checkout/burn-backend/")
    );
}

#[test]
fn another_release_is_not_held_back_by_the_other_engines() {
    for engine in Engine::BUILT_IN {
        let manifest = retarget(ours(), engine, &Origin::Release("0.1.2".into())).unwrap();
        let listed = dependencies(&manifest).as_table().unwrap();
        for (name, entry) in dependencies(&ours()).as_table().unwrap() {
            if !listed.contains_key(name) {
                let features = manifest["features"].to_string();
                assert!(
                    !features.contains(&format!("dep:{name}")) && !features.contains(&format!("{name}/"))
                );
            } else if name.starts_with("burn") || name.starts_with("candle") {
                assert_eq!(listed[name]["version"].as_str(), Some("=0.1.2"), "{name} for {engine}");
            } else {
                assert_eq!(&listed[name], entry);
            }
        }
        assert_eq!(manifest["features"][engine.name()], ours()["features"][engine.name()]);
    }
}

#[test]
fn a_checkout_that_lacks_a_crate_is_refused() {
    let error = retarget(ours(), Engine::Candle, &Origin::Checkout(checkout(&["candle-core"]))).unwrap_err();
    assert!(error.to_string().contains("no crate candle-nn"));
}

#[test]
fn a_crate_from_elsewhere_fails_the_build() {
    let members = checkout(&["candle-core", "candle-nn"]);
    let origin = Origin::Checkout(members.clone());
    let with = |extra: &str| [&members[..], &[package("/registry", extra)]].concat();
    verify(Engine::Candle, &origin, &with("gemm")).unwrap();
    let error = verify(Engine::Candle, &origin, &with("candle-core")).unwrap_err();
    assert!(error.to_string().contains("from outside the checkout"));
    verify(Engine::Candle, &origin, &members[..1]).unwrap_err();
    verify(Engine::Candle, &Origin::Release("0.99.0-pre.1".into()), &members).unwrap();
    verify(Engine::Candle, &Origin::Release("0.98.0".into()), &members).unwrap_err();
}
