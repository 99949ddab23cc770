//! Seeded random small cases, over operations, options, views, dtypes and hard inputs.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use tensormark_suite::{
    Case, CaseSpec, ContenderSpec, DType, Engine, OpKind, Padding, PerAxis, WeightFormat,
};

use crate::choices::{Choices, Recipe, Source};
use crate::inputs::inputs;

pub(super) const DTYPE: &str = "dtype";
pub(super) const COMPUTE: &str = "compute";
pub(super) const FLASH: &str = "flash";
pub(super) const WEIGHTS: &str = "weights";

/// Past any engine's SIMD width and tile.
const WIDE: usize = 70;
/// Past the length at which a sum in half precision stalls.
const LONG: usize = 5_000;
const MOST_FLOPS: u64 = 200_000;
const MOST_BYTES: u64 = 100_000;

/// A valid case, and the precision to run it in.
#[derive(Clone, Debug)]
pub struct RandomCase {
    pub spec: CaseSpec,
    pub case: Case,
    precision: ContenderSpec,
    pub(super) recipe: Recipe,
}

/// Endless. `quantize` is left out, since it is this program's code and not an engine's kernel.
pub fn random_cases(seed: u64) -> impl Iterator<Item = RandomCase> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let ops: Vec<_> = OpKind::ALL.iter().copied().filter(|&op| op != OpKind::Quantize).collect();
    std::iter::from_fn(move || {
        let op = *ops.choose(&mut rng)?;
        std::iter::repeat_with(|| RandomCase::build(op, Source::Random(&mut rng))).find_map(|case| case)
    })
}

impl RandomCase {
    pub fn contender(&self, engine: Engine) -> ContenderSpec {
        ContenderSpec { engine, ..self.precision.clone() }
    }

    /// The same operation from other choices, if they give a valid case.
    pub(super) fn remade(&self, recipe: &Recipe) -> Option<Self> {
        Self::build(self.spec.op, Source::Replay(recipe))
    }

    fn build(op: OpKind, source: Source) -> Option<Self> {
        let mut choices = Choices::new(source);
        let precision = precision(&mut choices, op);
        let mut spec = CaseSpec { op, ..CaseSpec::default() };
        let shapes = shapes_and_options(&mut choices, &mut spec, precision.weights);
        spec.inputs = inputs(&mut choices, shapes);
        let case = spec.resolve().ok()?.pop()?;
        let small = case.flops <= MOST_FLOPS && case.bytes(DType::F32) <= MOST_BYTES;
        small.then_some(Self { spec, case, precision, recipe: choices.made })
    }
}

fn precision(choices: &mut Choices, op: OpKind) -> ContenderSpec {
    let dtype = DType::ALL[choices.kind((DTYPE, 0), 0.5, DType::ALL.len() - 1)];
    let compute = choices.kind((COMPUTE, 0), 0.1, DType::ALL.len()).checked_sub(1).map(|at| DType::ALL[at]);
    let formats = if matches!(op, OpKind::Matmul | OpKind::Linear) { WeightFormat::ALL } else { &[] };
    ContenderSpec {
        dtype: (dtype != DType::F32).then_some(dtype),
        compute: compute.filter(|&compute| compute != dtype),
        weights: choices.kind((WEIGHTS, 0), 0.3, formats.len()).checked_sub(1).map(|at| formats[at]),
        ..ContenderSpec::default()
    }
}

/// Sets the options in `spec`, and gives the shapes that the operation is to see.
fn shapes_and_options(
    choices: &mut Choices,
    spec: &mut CaseSpec,
    weights: Option<WeightFormat>,
) -> Vec<Vec<usize>> {
    match spec.op {
        OpKind::Matmul => matmul(choices, weights),
        OpKind::Linear => linear(choices, weights),
        OpKind::Conv1d | OpKind::ConvTranspose1d => conv(choices, spec, 1),
        OpKind::Conv2d | OpKind::ConvTranspose2d => conv(choices, spec, 2),
        OpKind::Conv3d | OpKind::ConvTranspose3d => conv(choices, spec, 3),
        OpKind::MaxPool2d | OpKind::AvgPool2d => pool(choices, spec),
        OpKind::Softmax | OpKind::Sum | OpKind::Mean => {
            let mut x = any_shape(choices);
            let back = choices.index(("axis", 0), x.len());
            spec.axis = (back > 0).then(|| -1 - back as i64);
            let axis = x.len() - 1 - back;
            x[axis] += choices.amount(("length", 0), 0.25, LONG);
            vec![x]
        }
        OpKind::LayerNorm | OpKind::RmsNorm => {
            let mut x = any_shape(choices);
            let last = x.len() - 1;
            x[last] += choices.amount(("length", 0), 0.15, LONG);
            spec.eps = [None, Some(1e-2), Some(1e-6)][choices.kind(("eps", 0), 0.3, 2)];
            let parameters = choices.amount(("parameters", 0), 0.7, spec.op.signature().inputs.len() - 1);
            [vec![x.clone()], vec![vec![x[last]]; parameters]].concat()
        }
        OpKind::Add | OpKind::Mul => {
            let shape = any_shape(choices);
            (0..2).map(|position| broadcastable(choices, position, &shape, 1)).collect()
        }
        OpKind::Attention => attention(choices, spec),
        OpKind::Cast => {
            spec.to = Some(DType::ALL[choices.index(("to", 0), DType::ALL.len())]);
            vec![any_shape(choices)]
        }
        OpKind::Relu | OpKind::Gelu | OpKind::Silu | OpKind::Quantize => vec![any_shape(choices)],
    }
}

/// Axes are chosen from the last, so that a lower rank keeps the rows.
fn any_shape(choices: &mut Choices) -> Vec<usize> {
    let rank = 1 + choices.amount(("rank", 0), 0.85, 4);
    (0..rank).rev().map(|back| choices.size(("size", back), if back < 2 { WIDE } else { 5 })).collect()
}

/// A shape that broadcasts to `shape`.
fn broadcastable(choices: &mut Choices, position: usize, shape: &[usize], least_rank: usize) -> Vec<usize> {
    let dropped = choices.amount(("dropped axes", position), 0.25, shape.len() - least_rank);
    let mut shape = shape[dropped..].to_vec();
    if let Some(axis) = choices.kind(("single axis", position), 0.3, shape.len()).checked_sub(1) {
        shape[axis] = 1;
    }
    shape
}

/// The batch axes, and then the rows, inner size and columns.
fn product_sizes(choices: &mut Choices, weights: Option<WeightFormat>) -> (Vec<usize>, [usize; 3]) {
    let [m, n] = ["rows", "columns"].map(|name| choices.size((name, 0), WIDE));
    let k = match weights.and_then(WeightFormat::block) {
        Some(block) => block * choices.size(("inner", 0), 3),
        None => choices.size(("inner", 0), WIDE) + choices.amount(("length", 0), 0.15, LONG),
    };
    let rank = choices.amount(("rank", 0), 0.6, 3);
    ((0..rank).rev().map(|back| choices.size(("batch", back), 3)).collect(), [m, k, n])
}

fn linear(choices: &mut Choices, weights: Option<WeightFormat>) -> Vec<Vec<usize>> {
    let (batch, [m, k, n]) = product_sizes(choices, weights);
    let bias = choices.flag(("bias", 0), 0.5).then(|| vec![n]);
    [[batch, vec![m, k]].concat(), vec![n, k]].into_iter().chain(bias).collect()
}

fn matmul(choices: &mut Choices, weights: Option<WeightFormat>) -> Vec<Vec<usize>> {
    let (batch, [m, k, n]) = product_sizes(choices, weights);
    let a_batch = broadcastable(choices, 0, &batch, 0);
    let b_batch = if weights.is_some() { Vec::new() } else { broadcastable(choices, 1, &batch, 0) };
    vec![[a_batch, vec![m, k]].concat(), [b_batch, vec![k, n]].concat()]
}

/// Usually the same on every axis, since not every engine takes more.
fn per_axis(choices: &mut Choices, name: &'static str, axes: usize, least: usize, most: usize) -> Vec<usize> {
    let shared = least + choices.amount((name, 0), 0.35, most - least);
    (1..=axes).map(|axis| shared + usize::from(axes > 1 && choices.flag((name, axis), 0.05))).collect()
}

fn conv(choices: &mut Choices, spec: &mut CaseSpec, axes: usize) -> Vec<Vec<usize>> {
    let transposed = spec.op.signature().options.contains(&"output_padding");
    let groups = 1 + choices.amount(("groups", 0), 0.3, 8);
    let [taken, made] = ["channels in", "channels out"].map(|name| choices.size((name, 0), WIDE));
    let [stride, dilation] = ["stride", "dilation"].map(|name| per_axis(choices, name, axes, 1, 3));
    let begins = per_axis(choices, "padding", axes, 0, 3);
    let with_end = |(axis, begin)| (begin, begin + choices.amount(("end padding", axis), 0.05, 2));
    let pairs: Vec<_> = begins.into_iter().enumerate().map(with_end).collect();

    let mut x = vec![choices.size(("batch", 0), 3), groups * taken];
    let mut weight = if transposed { vec![groups * taken, made] } else { vec![groups * made, taken] };
    for axis in 0..axes {
        let kernel = choices.size(("kernel", axis), if axes == 3 { 3 } else { 5 });
        let extent = dilation[axis] * (kernel - 1) + 1;
        let least = if transposed { 1 } else { extent.saturating_sub(pairs[axis].0 + pairs[axis].1).max(1) };
        x.push(least - 1 + choices.size(("size", axis), WIDE / axes.pow(2)));
        weight.push(kernel);
    }
    if transposed {
        let most = (0..axes).map(|axis| stride[axis].max(dilation[axis]) - 1).min().unwrap_or(0);
        spec.output_padding = PerAxis::unless_all(&[choices.amount(("output padding", 0), 0.4, most)], 0);
    }
    (spec.stride, spec.dilation) = (PerAxis::unless_all(&stride, 1), PerAxis::unless_all(&dilation, 1));
    (spec.padding, spec.groups) = (Padding::unless_none(&pairs), (groups > 1).then_some(groups as u64));
    let bias = choices.flag(("bias", 0), 0.4).then(|| vec![groups * made]);
    [x, weight].into_iter().chain(bias).collect()
}

fn pool(choices: &mut Choices, spec: &mut CaseSpec) -> Vec<Vec<usize>> {
    let large = choices.amount(("length", 0), 0.15, LONG.isqrt());
    let kernel = [0, 1].map(|axis| choices.size(("kernel", axis), 5) + large);
    let pads = per_axis(choices, "padding", 2, 0, 2);
    let pads = [0, 1].map(|axis| pads[axis].min(kernel[axis] / 2));
    spec.kernel = Some(PerAxis::of(&kernel));
    spec.padding = Padding::unless_none(&pads.map(|pad| (pad, pad)));
    spec.stride =
        choices.flag(("own stride", 0), 0.6).then(|| PerAxis::of(&per_axis(choices, "stride", 2, 1, 3)));
    let mut x = vec![choices.size(("batch", 0), 3), choices.size(("channels", 0), WIDE)];
    x.extend(
        [0, 1].map(|axis| (kernel[axis] - 2 * pads[axis]).max(1) - 1 + choices.size(("size", axis), 12)),
    );
    vec![x]
}

fn attention(choices: &mut Choices, spec: &mut CaseSpec) -> Vec<Vec<usize>> {
    spec.causal = choices.flag(("causal", 0), 0.5).then_some(true);
    spec.flash = choices.flag((FLASH, 0), 0.5).then_some(true);
    let [batch, heads] = ["batch", "heads"].map(|name| choices.size((name, 0), 3));
    let [tokens, width] = ["tokens", "width"].map(|name| choices.size((name, 0), WIDE));
    let queries = tokens + choices.amount(("more queries", 0), 0.2, 4);
    let keys = tokens + choices.amount(("length", 0), 0.3, LONG / 10);
    let value_width = width + choices.amount(("wider values", 0), 0.2, 4);
    [[queries, width], [keys, width], [keys, value_width]].map(|[a, b]| vec![batch, heads, a, b]).into()
}
