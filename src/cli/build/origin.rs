//! Where an engine's crates come from, and proving that Cargo took them from there.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use cargo_metadata::MetadataCommand;

use crate::cli::build_dir::output_of;
use crate::cli::exit::usage_error;

#[derive(Clone, Debug, PartialEq)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
    pub dependencies: Vec<String>,
}

/// What this `cargo metadata` lists.
pub fn packages(metadata: &MetadataCommand) -> Result<Vec<Package>> {
    let packages = metadata.exec()?.packages.into_iter().map(|package| Package {
        name: package.name.to_string(),
        version: package.version.to_string(),
        manifest_path: package.manifest_path.into(),
        dependencies: package.dependencies.into_iter().map(|dependency| dependency.name).collect(),
    });
    Ok(packages.collect())
}

pub enum Origin {
    /// The release that the site has.
    Pinned,
    Release(String),
    /// The members of the checkout's workspace.
    Checkout(Vec<Package>),
}

impl Origin {
    /// With words for it that name its commit, but not where it lies: reports get shared.
    pub(super) fn checkout(path: &Path) -> Result<(Self, String)> {
        let manifest = path.join("Cargo.toml").canonicalize();
        let manifest =
            manifest.map_err(|error| usage_error!("--path {} has no Cargo.toml: {error}", path.display()))?;
        let folder = manifest.parent().unwrap_or(path);
        // From elsewhere, so that the checkout's own rust-toolchain.toml does not apply.
        let members = packages(MetadataCommand::new().current_dir("/").manifest_path(&manifest).no_deps())?;

        let git = |args: &[&str]| output_of(Command::new("git").arg("-C").arg(folder).args(args)).ok();
        // A folder may lie inside some other project's repository without being part of it.
        let commit = git(&["ls-files", "--error-unmatch", "Cargo.toml"]).and(git(&[
            "rev-parse",
            "--short=12",
            "HEAD",
        ]));
        let state = match commit.zip(git(&["status", "--porcelain"])) {
            Some((commit, changes)) => {
                format!("at commit {commit}{}", if changes.is_empty() { "" } else { " (dirty)" })
            }
            None => "outside git".into(),
        };
        let name = folder.file_name().unwrap_or_default().display();
        Ok((Self::Checkout(members), format!("checkout {name} {state}")))
    }

    /// `used` lists the packages that Cargo resolved for a module of the engine with these crates.
    pub fn verify(&self, engine_crates: &[String], used: &[Package]) -> Result<()> {
        for name in engine_crates {
            ensure!(used.iter().any(|package| package.name == *name), "Cargo would build without {name}");
        }
        for Package { name, version, manifest_path, .. } in used {
            match self {
                Self::Pinned => {}
                Self::Release(wanted) => ensure!(
                    version == wanted || !engine_crates.contains(name),
                    "Cargo would use {name} {version}, not {wanted}"
                ),
                Self::Checkout(members) => ensure!(
                    members
                        .iter()
                        .all(|member| member.name != *name || member.manifest_path == *manifest_path),
                    "Cargo would use {name} {version} from outside the checkout; make the checkout's crates \
                     depend on each other's versions"
                ),
            }
        }
        Ok(())
    }
}

/// The crates that a release's own depend on, and that Cargo would take from a later release: `^0.22.0` lets it
/// take 0.22.1. What those depend on in turn shows only once they are pinned.
pub fn strays(wanted: &str, engine_crates: &[String], used: &[Package]) -> Vec<String> {
    let is_kin = |package: &&Package| {
        engine_crates.iter().any(|name| name.split('-').next() == package.name.split('-').next())
            && package.version.split('.').take(2).eq(wanted.split('.').take(2))
    };
    let (released, later): (Vec<_>, Vec<_>) = used.iter().filter(is_kin).partition(|it| it.version == wanted);
    let names = later.into_iter().map(|package| package.name.clone());
    names.filter(|name| released.iter().any(|package| package.dependencies.contains(name))).collect()
}
