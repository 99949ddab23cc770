//! The workspace's own sources, carried inside the binary.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rust_embed::Embed;
use toml::Table;

/// Contents by path.
pub type Sources = BTreeMap<String, Cow<'static, [u8]>>;

/// What it takes to build the site and a module.
pub fn carried() -> Sources {
    let mut files = Sources::new();
    macro_rules! carry {
        (files $($file:literal)*, folders $($folder:tt)*) => {
            $(files.insert($file.to_string(), Cow::from(&include_bytes!(concat!("../../", $file))[..]));)*
            $({
                #[derive(Embed)]
                #[folder = $folder]
                struct Folder;
                files.extend(Folder::iter().filter_map(|path| {
                    Some((format!("{}/{path}", $folder), Folder::get(&path)?.data))
                }));
            })*
        };
    }
    carry!(
        files ".cargo/config.toml" "Cargo.lock" "Cargo.toml" "README.md" "Trunk.toml" "index.html",
        folders "crates" "presets" "scripts" "src" "style" "web"
    );
    // Cargo refuses a target whose files are missing.
    let mut root = read_toml(&files, "Cargo.toml");
    root.retain(|key, _| !matches!(key, "test" | "bench"));
    write_toml(&mut files, "Cargo.toml", &root);
    files
}

/// The tag in index.html for each wasm module that Trunk builds.
pub fn module_links(sources: &Sources) -> impl Iterator<Item = &str> {
    let page = str::from_utf8(&sources["index.html"]).expect("Trunk has read it");
    page.split('<').filter(|tag| tag.starts_with("link") && tag.contains(r#"rel="rust""#))
}

pub fn read_toml(sources: &Sources, path: &str) -> Table {
    toml::from_slice(&sources[path]).expect("Cargo has read it")
}

pub fn write_toml(sources: &mut Sources, path: &str, table: &Table) {
    sources.insert(path.into(), table.to_string().into_bytes().into());
}
