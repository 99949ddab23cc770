//! The suites that come with the product.

use crate::{Format, Suite};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    /// TOML.
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal),+ $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../../../presets/", $name, ".toml")) }),+]
    };
}

/// The first is the suite that the page opens on.
pub fn all() -> &'static [Preset] {
    presets![
        "default",
        "resnet18",
        "mobilenet-v2",
        "whisper-tiny",
        "minilm",
        "smollm2-decode",
        "deepbench",
        "matmul-sweep",
        "quantization",
        "stability",
        "precision",
        "quantized-matmul",
        "known-faults-f32",
        "known-faults-f16",
    ]
}

pub fn find(name: &str) -> Option<&'static Preset> {
    all().iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
}

impl Preset {
    pub fn description(&self) -> String {
        Suite::parse(self.text, Format::Toml).ok().and_then(|suite| suite.description).unwrap_or_default()
    }
}
