//! An optimizer of a stability run, and its hyperparameters.

use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::keyword::keywords;
use crate::problem::require;

keywords! {
    #[derive(Default)]
    pub enum OptimizerKind {
        #[default]
        Sgd = "sgd",
        Adam = "adam",
        AdamW = "adamw",
        RmsProp = "rmsprop",
    }
}

/// An optimizer, with PyTorch's keys and defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct OptimizerSpec {
    pub kind: OptimizerKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lr: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub momentum: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dampening: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nesterov: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub betas: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eps: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight_decay: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amsgrad: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub centered: Option<bool>,
}

/// Every hyperparameter, so that no library's own default is ever used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hyperparameters {
    pub lr: f64,
    pub momentum: f64,
    pub dampening: f64,
    pub nesterov: bool,
    pub betas: [f64; 2],
    pub alpha: f64,
    pub eps: f64,
    pub weight_decay: f64,
    pub amsgrad: bool,
    pub centered: bool,
}

impl OptimizerKind {
    /// The keys that apply, beside `kind`.
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Sgd => &["lr", "momentum", "dampening", "nesterov", "weight_decay"],
            Self::Adam | Self::AdamW => &["lr", "betas", "eps", "weight_decay", "amsgrad"],
            Self::RmsProp => &["lr", "alpha", "eps", "weight_decay", "momentum", "centered"],
        }
    }
}

impl OptimizerSpec {
    /// A key left out takes PyTorch's default.
    pub fn hyperparameters(&self) -> Hyperparameters {
        Hyperparameters {
            lr: self.lr.unwrap_or(if self.kind == OptimizerKind::RmsProp { 0.01 } else { 0.001 }),
            momentum: self.momentum.unwrap_or(0.0),
            dampening: self.dampening.unwrap_or(0.0),
            nesterov: self.nesterov.unwrap_or(false),
            betas: self.betas.unwrap_or([0.9, 0.999]),
            alpha: self.alpha.unwrap_or(0.99),
            eps: self.eps.unwrap_or(1e-8),
            weight_decay: self.weight_decay.unwrap_or(if self.kind == OptimizerKind::AdamW {
                0.01
            } else {
                0.0
            }),
            amsgrad: self.amsgrad.unwrap_or(false),
            centered: self.centered.unwrap_or(false),
        }
    }

    /// Its kind, with the keys that tell it from others of that kind. Such as `sgd lr=0.01`.
    pub fn label_among(&self, all: &[Self]) -> String {
        let rivals: Vec<_> = all.iter().filter(|other| other.kind == self.kind).map(Self::written).collect();
        let telling = self.written().into_iter().filter(|entry| rivals.iter().any(|it| !it.contains(entry)));
        telling.fold(self.kind.to_string(), |label, (key, value)| format!("{label} {key}={value}"))
    }

    /// The keys that are set, with their values as text.
    fn written(&self) -> Vec<(&'static str, String)> {
        fn text(value: Option<impl std::fmt::Debug>) -> Option<String> {
            value.map(|value| format!("{value:?}"))
        }
        let entries = [
            ("lr", text(self.lr)),
            ("momentum", text(self.momentum)),
            ("dampening", text(self.dampening)),
            ("nesterov", text(self.nesterov)),
            ("betas", text(self.betas)),
            ("alpha", text(self.alpha)),
            ("eps", text(self.eps)),
            ("weight_decay", text(self.weight_decay)),
            ("amsgrad", text(self.amsgrad)),
            ("centered", text(self.centered)),
        ];
        entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    /// Validated, with every key of its kind written out.
    pub(super) fn resolve(&self) -> Result<Self, Problem> {
        let (kind, all) = (self.kind, self.hyperparameters());
        let has = |key: &str| kind.keys().contains(&key);
        for (key, _) in self.written() {
            require!(has(key), key, "{kind} has no `{key}`; its keys are {}", kind.keys().join(", "));
        }
        all.validate()?;
        Ok(Self {
            kind,
            lr: Some(all.lr),
            momentum: has("momentum").then_some(all.momentum),
            dampening: has("dampening").then_some(all.dampening),
            nesterov: has("nesterov").then_some(all.nesterov),
            betas: has("betas").then_some(all.betas),
            alpha: has("alpha").then_some(all.alpha),
            eps: has("eps").then_some(all.eps),
            weight_decay: Some(all.weight_decay),
            amsgrad: has("amsgrad").then_some(all.amsgrad),
            centered: has("centered").then_some(all.centered),
        })
    }
}

impl Hyperparameters {
    fn validate(&self) -> Result<(), Problem> {
        let Self { lr, momentum, dampening, nesterov, betas, alpha, eps, weight_decay, .. } = *self;
        for (key, value) in [("lr", lr), ("momentum", momentum), ("eps", eps), ("weight_decay", weight_decay)]
        {
            require!(value >= 0.0 && value.is_finite(), key, "must be a finite number that is not negative");
        }
        for (key, value) in [("betas", betas[0]), ("betas", betas[1]), ("alpha", alpha)] {
            require!((0.0..1.0).contains(&value), key, "must be at least 0 and below 1, not {value}");
        }
        require!((0.0..=1.0).contains(&dampening), "dampening", "must be from 0 to 1");
        require!(dampening == 0.0 || momentum > 0.0, "dampening", "has no effect without `momentum`");
        require!(
            !nesterov || (momentum > 0.0 && dampening == 0.0),
            "nesterov",
            "needs `momentum` above 0, and no `dampening`"
        );
        Ok(())
    }
}
