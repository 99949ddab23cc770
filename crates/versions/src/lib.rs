//! Lets an engine's module report the versions of the libraries that it was built from.
//!
//! It must not tell Cargo that it reads the lock file, as a build script would have to: any change there
//! would then relink every module. A change to one of these libraries recompiles the caller anyway.

use std::path::Path;
use std::{env, fs};

use proc_macro::{Literal, TokenStream, TokenTree};

/// `locked_versions!("a", "b")` is a string such as `"a=1.0.2,b=0.3.0"`.
#[proc_macro]
pub fn locked_versions(names: TokenStream) -> TokenStream {
    let names: Vec<String> = names.into_iter().map(|token| token.to_string()).collect();
    let caller = env::var("CARGO_MANIFEST_DIR").expect("Cargo runs the compiler");
    let lock =
        fs::read_to_string(Path::new(&caller).join("../../Cargo.lock")).expect("the caller is in crates/");
    // Cargo writes each package's name and version on consecutive lines, both in quotes.
    let locked = lock.lines().zip(lock.lines().skip(1)).filter_map(|(name, version)| {
        Some((name.strip_prefix("name = ")?, version.strip_prefix("version = ")?))
    });
    let versions: Vec<String> = locked
        .filter(|(name, _)| names.iter().any(|wanted| wanted == name))
        .map(|(name, version)| format!("{name}={version}").replace('"', ""))
        .collect();
    TokenTree::from(Literal::string(&versions.join(","))).into()
}
