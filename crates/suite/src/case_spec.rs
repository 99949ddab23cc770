//! A case as written, and its way to one or more validated cases.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::per_axis::option_value;
use crate::problem::require;
use crate::view::resolve_axis;
use crate::{
    Case, ConvAxis, ConvOptions, ConvTransposeOptions, DType, Input, InputSpec, Op, OpKind, Padding, PerAxis,
    PoolOptions, Problem, QuantConfig, SweepPoint, limits, shape_label, shape_rule,
};

const DEFAULT_EPS: f64 = 1e-5;

/// One operation on given inputs. Each option applies to some operations only.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct CaseSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub op: OpKind,
    /// In ONNX's order.
    pub inputs: Vec<InputSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<PerAxis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<PerAxis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub padding: Option<Padding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dilation: Option<PerAxis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_padding: Option<PerAxis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eps: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub causal: Option<bool>,
    /// On candle: its CPU `flash_attn`, in place of two matmuls and a softmax.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flash: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<DType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<QuantConfig>,
    /// Uses per forward pass, for the suite's total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// One variable of the shapes, with the values to give it: one case each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<BTreeMap<String, Vec<u64>>>,
}

impl CaseSpec {
    /// The case, or one per point of its sweep. Problems name fields of this table.
    pub fn resolve(&self) -> Result<Vec<Case>, Problem> {
        self.check_signature()?;
        let name = self.name.clone().unwrap_or_else(|| self.default_name());
        let Some(sweep) = &self.sweep else {
            return Ok(vec![self.resolve_point(name, None)?]);
        };
        let (1, Some((variable, values))) = (sweep.len(), sweep.first_key_value()) else {
            return Err(Problem::new("sweep", "a sweep has one variable; use it on every axis that is tied"));
        };
        let most = limits::NAME_CHARS;
        require!(
            variable.chars().count() <= most,
            "sweep",
            "for a variable's name, the limit is {most} characters"
        );
        let most = limits::SWEEP_POINTS;
        require!(!values.is_empty(), "sweep", "`{variable}` needs at least one value");
        require!(values.len() <= most, "sweep", "{} points are over the limit of {most}", values.len());
        require!(BTreeSet::from_iter(values).len() == values.len(), "sweep", "a value is listed twice");
        let used = self.inputs.iter().any(|input| input.uses(variable));
        require!(used, "sweep", "no shape uses `{variable}`");
        let point = |&value: &u64| {
            let point = SweepPoint { series: name.clone(), variable: variable.clone(), value };
            self.resolve_point(format!("{name}, {variable}={value}"), Some(point)).map_err(|problem| {
                Problem::new(problem.field, format!("with {variable} = {value}: {}", problem.message))
            })
        };
        values.iter().map(point).collect()
    }

    /// Such as `conv2d 1×3×224×224, 64×3×7×7`.
    pub fn default_name(&self) -> String {
        let shapes: Vec<_> = self.inputs.iter().map(|input| shape_label(&input.shape.0)).collect();
        let detail = match (self.to, &self.config) {
            (Some(to), _) => format!(" to {to}"),
            (_, Some(config)) => format!(" {}", config.label()),
            _ if self.flash == Some(true) => " with flash".into(),
            _ => String::new(),
        };
        format!("{} {}{detail}", self.op, shapes.join(", "))
    }

    fn check_signature(&self) -> Result<(), Problem> {
        let (op, signature) = (self.op, self.op.signature());
        let given = [
            ("kernel", self.kernel.is_some()),
            ("stride", self.stride.is_some()),
            ("padding", self.padding.is_some()),
            ("dilation", self.dilation.is_some()),
            ("groups", self.groups.is_some()),
            ("output_padding", self.output_padding.is_some()),
            ("axis", self.axis.is_some()),
            ("eps", self.eps.is_some()),
            ("causal", self.causal.is_some()),
            ("flash", self.flash.is_some()),
            ("to", self.to.is_some()),
            ("config", self.config.is_some()),
        ];
        for (key, is_given) in given {
            require!(!is_given || signature.options.contains(&key), key, "{op} has no option `{key}`");
        }
        let (needed, optional) = signature.inputs.split_at(signature.required);
        require!(
            (needed.len()..=signature.inputs.len()).contains(&self.inputs.len()),
            "inputs",
            "{op} takes {}{}, but got {} input(s)",
            needed.join(", "),
            optional.iter().map(|name| [", optional ", name].concat()).collect::<String>(),
            self.inputs.len()
        );
        Ok(())
    }

    fn resolve_point(&self, name: String, sweep: Option<SweepPoint>) -> Result<Case, Problem> {
        let binding = sweep.as_ref().map(|point| (point.variable.as_str(), point.value));
        let input = |(position, spec): (usize, &InputSpec)| {
            spec.resolve(binding).map_err(|problem| problem.within(format!("inputs[{position}]")))
        };
        let inputs = self.inputs.iter().enumerate().map(input).collect::<Result<Vec<_>, _>>()?;
        let shapes: Vec<_> = inputs.iter().map(Input::shape).collect();
        let op = self.resolve_op(shapes[0].len())?;
        let outcome = shape_rule::apply(&op, &shapes)?;
        let count = self.count.unwrap_or(1);
        require!((1..=limits::COUNT).contains(&count), "count", "must be from 1 to {}", limits::COUNT);
        let (output_shape, flops) = (outcome.shape, outcome.flops);
        Ok(Case { name, kind: self.op, op, inputs, output_shape, flops, count, sweep })
    }

    fn resolve_op(&self, rank: usize) -> Result<Op, Problem> {
        let axis = || resolve_axis(self.axis.unwrap_or(-1), rank).map_err(|why| Problem::new("axis", why));
        let eps = self.eps.unwrap_or(DEFAULT_EPS);
        require!(eps.is_finite() && eps >= 0.0, "eps", "must be a finite number that is not negative");
        Ok(match self.op {
            OpKind::Matmul => Op::Matmul,
            OpKind::Linear => Op::Linear,
            OpKind::Conv1d => Op::Conv1d(self.conv_options()?),
            OpKind::Conv2d => Op::Conv2d(self.conv_options()?),
            OpKind::Conv3d => Op::Conv3d(self.conv_options()?),
            OpKind::ConvTranspose1d => Op::ConvTranspose1d(self.conv_transpose_options()?),
            OpKind::ConvTranspose2d => Op::ConvTranspose2d(self.conv_transpose_options()?),
            OpKind::ConvTranspose3d => Op::ConvTranspose3d(self.conv_transpose_options()?),
            OpKind::MaxPool2d => Op::MaxPool2d(self.pool_options()?),
            OpKind::AvgPool2d => Op::AvgPool2d(self.pool_options()?),
            OpKind::Softmax => Op::Softmax { axis: axis()? },
            OpKind::Sum => Op::Sum { axis: axis()? },
            OpKind::Mean => Op::Mean { axis: axis()? },
            OpKind::LayerNorm => Op::LayerNorm { eps },
            OpKind::RmsNorm => Op::RmsNorm { eps },
            OpKind::Add => Op::Add,
            OpKind::Mul => Op::Mul,
            OpKind::Relu => Op::Relu,
            OpKind::Gelu => Op::Gelu,
            OpKind::Silu => Op::Silu,
            OpKind::Attention => {
                Op::Attention { causal: self.causal.unwrap_or(false), flash: self.flash.unwrap_or(false) }
            }
            OpKind::Cast => {
                Op::Cast { to: self.to.ok_or_else(|| Problem::new("to", "cast needs `to`, a dtype"))? }
            }
            OpKind::Quantize => {
                let config = self.config.clone().unwrap_or_default();
                config.validate().map_err(|problem| problem.within("config"))?;
                Op::Quantize(config)
            }
        })
    }

    fn conv_options<const N: usize>(&self) -> Result<ConvOptions<N>, Problem> {
        Ok(ConvOptions {
            stride: or_all(&self.stride, 1).resolve("stride", 1)?,
            padding: or_all(&self.padding, 0).resolve_pairs()?,
            dilation: or_all(&self.dilation, 1).resolve("dilation", 1)?,
            groups: option_value("groups", self.groups.unwrap_or(1), 1)?,
        })
    }

    fn conv_transpose_options<const N: usize>(&self) -> Result<ConvTransposeOptions<N>, Problem> {
        let output_padding = or_all(&self.output_padding, 0).resolve("output_padding", 0)?;
        Ok(ConvTransposeOptions { conv: self.conv_options()?, output_padding })
    }

    fn pool_options(&self) -> Result<PoolOptions, Problem> {
        let kernel = self.kernel.as_ref().ok_or_else(|| Problem::new("kernel", "pooling needs `kernel`"))?;
        let padding = or_all(&self.padding, 0).resolve_pairs::<2>()?;
        let symmetric = padding.iter().all(|(begin, end)| begin == end);
        require!(symmetric, "padding", "pooling pads both ends of an axis alike");
        Ok(PoolOptions {
            kernel: kernel.resolve("kernel", 1)?,
            stride: self.stride.as_ref().unwrap_or(kernel).resolve("stride", 1)?,
            padding: padding.map(|(begin, _)| begin),
        })
    }
}

fn or_all<T: Clone>(option: &Option<PerAxis<T>>, default: u64) -> PerAxis<T> {
    option.clone().unwrap_or(PerAxis::All(default))
}

impl Case {
    /// This case alone, with every option written out.
    pub fn to_spec(&self) -> CaseSpec {
        let mut spec = CaseSpec {
            name: Some(self.name.clone()),
            op: self.kind,
            inputs: self.inputs.iter().map(Input::to_spec).collect(),
            count: Some(self.count),
            ..CaseSpec::default()
        };
        if let Some(geometry) = self.op.conv_geometry() {
            let axes = || geometry.axes.iter();
            let each = |option: fn(&ConvAxis) -> usize| PerAxis::of(&axes().map(option).collect::<Vec<_>>());
            spec.stride = Some(each(|axis| axis.stride));
            spec.padding = Some(Padding::of_pairs(&axes().map(|axis| axis.padding).collect::<Vec<_>>()));
            spec.dilation = Some(each(|axis| axis.dilation));
            spec.groups = Some(geometry.groups as u64);
            spec.output_padding = geometry.transposed.then(|| each(|axis| axis.output_padding));
        }
        match &self.op {
            Op::MaxPool2d(options) | Op::AvgPool2d(options) => {
                spec.kernel = Some(PerAxis::of(&options.kernel));
                spec.stride = Some(PerAxis::of(&options.stride));
                spec.padding = Some(Padding::of_pairs(&options.padding.map(|side| (side, side))));
            }
            Op::Softmax { axis } | Op::Sum { axis } | Op::Mean { axis } => spec.axis = Some(*axis as i64),
            Op::LayerNorm { eps } | Op::RmsNorm { eps } => spec.eps = Some(*eps),
            Op::Attention { causal, flash } => (spec.causal, spec.flash) = (Some(*causal), Some(*flash)),
            Op::Cast { to } => spec.to = Some(*to),
            Op::Quantize(config) => spec.config = Some(config.clone()),
            _ => {}
        }
        spec
    }
}
