//! The one self-contained file that `tensormark build` writes: a header, the glue, and the wasm.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

const HEADER: &str = "// tensormark module, protocol ";
const WASM_MARK: &str = "\n//# wasm=";
const END: &str = ";end";

/// What the loader needs to start a worker.
#[derive(Clone, Debug, PartialEq)]
pub struct ModuleFile {
    /// wasm-bindgen's output for its `no-modules` target.
    pub glue: String,
    pub wasm: Vec<u8>,
}

impl ModuleFile {
    pub fn to_text(&self) -> String {
        let wasm = STANDARD.encode(&self.wasm);
        format!("{HEADER}{}\n{}{WASM_MARK}{wasm}{END}\n", crate::VERSION, self.glue)
    }

    /// The error completes a sentence that starts with the file's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (version, rest) = text
            .strip_prefix(HEADER)
            .and_then(|rest| rest.split_once('\n'))
            .ok_or("is not a module made by `tensormark build`")?;
        let (version, ours) = (version.trim_end(), crate::VERSION);
        if version != ours.to_string() {
            return Err(format!(
                "was built for worker protocol {version:.10}, and this tensormark speaks protocol {ours}; \
                 make it again with this version's `tensormark build`"
            ));
        }
        let parts = rest.rsplit_once(WASM_MARK).and_then(|(glue, wasm)| {
            Some(Self { glue: glue.into(), wasm: STANDARD.decode(wasm.trim_end().strip_suffix(END)?).ok()? })
        });
        parts.ok_or_else(|| "is truncated or damaged; make it again with `tensormark build`".into())
    }
}
