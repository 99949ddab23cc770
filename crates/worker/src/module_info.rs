//! What a module says it was built from.

use std::collections::BTreeMap;

use tensormark_protocol::{ModuleInfo, VERSION};

/// Describes the running build. `crates` lists `name=version`, separated by commas.
pub fn module_info(engine: &str, crates: &str) -> ModuleInfo {
    // Collecting into a map would link a sort into every module.
    let mut versions = BTreeMap::new();
    for (name, version) in crates.split(',').filter_map(|entry| entry.split_once('=')) {
        versions.insert(name.into(), version.into());
    }
    ModuleInfo {
        engine: engine.into(),
        protocol: VERSION,
        crates: versions,
        target_features: env!("TENSORMARK_TARGET_FEATURES").split(',').map(Into::into).collect(),
        opt_level: env!("TENSORMARK_OPT_LEVEL").into(),
        source: option_env!("TENSORMARK_MODULE_SOURCE").map(Into::into),
    }
}
