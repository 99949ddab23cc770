//! The workspace's shape: its map, and what goes into each timed module.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use cargo_metadata::{DependencyKind, MetadataCommand};

use crate::support::repository;

#[test]
fn the_map_in_the_docs_is_cargos_graph() {
    let short = |name: &str| name.strip_prefix("tensormark-").unwrap_or(name).to_owned();
    let metadata = MetadataCommand::new().current_dir(repository()).no_deps().exec().unwrap();
    let graph = metadata.packages.iter().map(|package| {
        let used =
            package.dependencies.iter().filter(|it| it.path.is_some() && it.kind == DependencyKind::Normal);
        (short(&package.name), used.map(|it| short(&it.name)).collect::<BTreeSet<_>>())
    });
    let (_, table) = include_str!("../../docs/architecture.md").split_once("| Crate | Job | Uses |").unwrap();
    let map = table.lines().skip(2).take_while(|line| line.starts_with('|')).map(|line| {
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        (cells[1].to_owned(), cells[3].split_terminator(", ").map(String::from).collect())
    });
    assert_eq!(BTreeMap::from_iter(map), BTreeMap::from_iter(graph));
}

/// An attribute of the link by which Trunk builds this module.
fn link(module: &str, attribute: &str) -> &'static str {
    let mut links = include_str!("../../index.html").split("<link");
    let link = links.find(|link| link.contains(&format!("data-bin=\"{module}\""))).unwrap();
    link.split_once(&format!(" {attribute}=\"")).unwrap().1.split('"').next().unwrap()
}

/// Each crate in the module, with its features.
fn crates_of(module: &str) -> BTreeMap<String, String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository().join(link(module, "href")));
    cargo.args(["tree", "--locked", "--target", "wasm32-unknown-unknown", "--edges", "normal,no-proc-macro"]);
    cargo.args(["--no-dedupe", "--prefix", "none", "--format", "{lib} {f}"]);
    let output = cargo.args(["--features", link(module, "data-cargo-features")]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(name, features)| (name.into(), features.into()))
        .collect()
}

#[test]
fn no_library_changes_anothers_kernels() {
    let modules: [(&str, &[(&str, &str)]); 3] = [
        (
            "burn-ndarray",
            &[
                ("burn_dispatch", "burn-ndarray,ndarray,simd,std"),
                ("burn_ndarray", "bytemuck,itertools,macerator,seq-macro,simd,std"),
                ("matrixmultiply", "cgemm,std"),
            ],
        ),
        (
            "burn-flex",
            &[
                ("burn_dispatch", "flex,simd,std"),
                ("burn_flex", "simd,std"),
                ("gemm", "f16,gemm-f16,std,wasm-simd128-enable"),
            ],
        ),
        (
            "candle",
            &[("candle_core", "default"), ("gemm", "default,f16,gemm-f16,rayon,std,wasm-simd128-enable")],
        ),
    ];
    let watched = [
        "burn_autodiff",
        "burn_dispatch",
        "burn_flex",
        "burn_ndarray",
        "candle_core",
        "gemm",
        "matrixmultiply",
    ];
    for (module, expected) in modules {
        let crates = crates_of(module);
        let found = watched.iter().filter_map(|&name| Some((name, crates.get(name)?.as_str())));
        assert_eq!(Vec::from_iter(found), expected, "{module}");
        // So an edit to the reference, the report or the page relinks none of them.
        let ours = crates.keys().filter_map(|name| name.strip_prefix("tensormark_"));
        let ours: Vec<_> = ours.filter(|name| !name.starts_with("engine_")).collect();
        assert_eq!(ours, ["protocol", "suite", "worker"], "{module}");
    }
}

#[test]
fn timed_modules_are_fully_optimized_in_every_kind_of_build() {
    let manifest: toml::Table = include_str!("../../Cargo.toml").parse().unwrap();
    let full: toml::Table = "opt-level = 3\nlto = true\ncodegen-units = 1".parse().unwrap();
    for module in ["burn-ndarray", "burn-flex", "candle", "onnxruntime"] {
        for (key, value) in &full {
            let first = &manifest["profile"][link(module, "data-cargo-profile")];
            let mut lineage = std::iter::successors(Some(first), |it| {
                manifest["profile"].get(it.get("inherits")?.as_str()?)
            });
            assert_eq!(lineage.find_map(|profile| profile.get(key)), Some(value), "{module}: {key}");
        }
    }
}
