//! A second implementation of every operation, which rounds as an engine does.
//!
//! It shares no code with the reference: it copies views, and scatters where the reference gathers.

use tensormark_suite::{Case, Contender, ConvGeometry, DType, Op, PoolOptions, View, WeightFormat};

/// How a kernel computes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// Half precision goes through f32, as in PyTorch.
    Wide,
    /// Every step rounds to the compute dtype. Sums of one sign are added in pairs.
    Narrow,
    /// Like `Narrow`, but every sum is one running total.
    Stalling,
    /// Leaves out this share of each sum's last terms, and at least one.
    Dropping(f64),
}

#[derive(Clone)]
pub struct Dense {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

pub fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> + '_ {
    let next = move |index: &Vec<usize>| {
        let axis = (0..shape.len()).rfind(|&axis| index[axis] + 1 < shape[axis])?;
        let mut next = index.clone();
        next[axis] += 1;
        next[axis + 1..].fill(0);
        Some(next)
    };
    std::iter::successors(Some(vec![0; shape.len()]), next)
}

fn position(shape: &[usize], index: &[usize]) -> usize {
    let aligned = &index[index.len() - shape.len()..];
    shape.iter().zip(aligned).fold(0, |position, (size, at)| position * size + at % size)
}

impl Dense {
    fn make(shape: &[usize], value: impl FnMut(Vec<usize>) -> f64) -> Self {
        Self { shape: shape.to_vec(), values: indices(shape).map(value).collect() }
    }

    /// Broadcasts.
    fn at(&self, index: &[usize]) -> f64 {
        self.values[position(&self.shape, index)]
    }

    fn along(&self, axis: usize, index: &[usize]) -> Vec<f64> {
        let mut index = index.to_vec();
        let back = self.shape.len() - axis;
        let slot = index.len() - back;
        let value = |at| {
            index[slot] = at;
            self.at(&index)
        };
        (0..self.shape[axis]).map(value).collect()
    }

    pub fn viewed(self, step: &View) -> Self {
        let mut shape = self.shape.clone();
        match *step {
            View::Transpose(a, b) => shape.swap(a, b),
            View::Narrow { axis, length, .. } => shape[axis] = length,
            View::Broadcast(ref to) => shape.clone_from(to),
        }
        Self::make(&shape, |mut index| {
            match *step {
                View::Transpose(a, b) => index.swap(a, b),
                View::Narrow { axis, start, .. } => index[axis] += start,
                View::Broadcast(_) => {}
            }
            self.at(&index)
        })
    }

    /// To the nearest of evenly spaced codes, in blocks along `axis` or else as one block.
    fn quantized(&self, axis: usize, block: Option<usize>, bits: u32) -> Self {
        let peak = |values: &[f64]| values.iter().fold(0.0, |peak, value| value.abs().max(peak));
        let mut result = self.clone();
        let whole = peak(&self.values);
        let mut lanes = self.shape.clone();
        lanes[axis] = 1;
        for mut index in indices(&lanes) {
            for values in self.along(axis, &index).chunks(block.unwrap_or(usize::MAX)) {
                let step = block.map_or(whole, |_| peak(values)) / f64::from((1 << (bits - 1)) - 1);
                for value in values {
                    let code = if step == 0.0 { 0.0 } else { (value / step).round() };
                    result.values[position(&self.shape, &index)] = code * step;
                    index[axis] += 1;
                }
            }
        }
        result
    }
}

pub fn inputs(case: &Case, contender: &Contender, seed: u64) -> Vec<Dense> {
    let round = |value: f64| match (contender.dtype, contender.compute) {
        (DType::F32, DType::F16) => half::f16::from_f32(value as f32).into(),
        (DType::F32, DType::Bf16) => half::bf16::from_f32(value as f32).into(),
        (dtype, compute) => compute.round(dtype.round(value)),
    };
    let dense = |at: usize| {
        let stored = Dense {
            shape: case.inputs[at].stored_shape.clone(),
            values: case.stored_values(seed, at, round),
        };
        case.inputs[at].view.iter().fold(stored, Dense::viewed)
    };
    (0..case.inputs.len()).map(dense).collect()
}

pub fn answer(case: &Case, contender: &Contender, seed: u64, style: Style) -> Vec<f64> {
    answer_from(case, contender, inputs(case, contender, seed), style)
}

pub fn answer_from(case: &Case, contender: &Contender, mut inputs: Vec<Dense>, style: Style) -> Vec<f64> {
    if case.op == Op::Linear {
        let weight = inputs.remove(1).viewed(&View::Transpose(0, 1));
        inputs.insert(1, weight);
    }
    if let Some(format) = case.weights_of(contender) {
        quantize(&mut inputs, format);
    }
    let narrow = matches!(style, Style::Narrow | Style::Stalling) || contender.compute == DType::F64;
    let kernels = Kernels { dtype: if narrow { contender.compute } else { DType::F32 }, style };
    let output = kernels.run(case, &inputs);
    output.into_iter().map(|value| contender.compute.round(value)).collect()
}

fn quantize(inputs: &mut [Dense], format: WeightFormat) {
    inputs[1] = inputs[1].quantized(0, format.block(), format.bits());
    if format.is_ggml() {
        inputs[0] = inputs[0].quantized(inputs[0].shape.len() - 1, format.block(), 8);
    }
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    let larger = |a: f64, b: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { a.max(b) };
    values.into_iter().fold(f64::NEG_INFINITY, larger)
}

struct Kernels {
    dtype: DType,
    style: Style,
}

impl Kernels {
    fn round(&self, value: f64) -> f64 {
        self.dtype.round(value)
    }

    fn sum(&self, terms: &[f64]) -> f64 {
        let kept = match self.style {
            Style::Dropping(share) => {
                terms.len().saturating_sub(((terms.len() as f64 * share) as usize).max(1))
            }
            _ => terms.len(),
        };
        terms[..kept].iter().fold(0.0, |total, &term| self.round(total + self.round(term)))
    }

    fn positive_sum(&self, terms: &[f64]) -> f64 {
        if self.style != Style::Narrow || terms.len() <= 8 {
            return self.sum(terms);
        }
        let (left, right) = terms.split_at(terms.len() / 2);
        self.round(self.positive_sum(left) + self.positive_sum(right))
    }

    fn dot(&self, a: &[f64], b: &[f64]) -> f64 {
        self.sum(&a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<_>>())
    }

    fn run(&self, case: &Case, inputs: &[Dense]) -> Vec<f64> {
        let (x, shape) = (&inputs[0], &case.output_shape[..]);
        let each =
            |value: &dyn Fn(&[usize]) -> f64| Dense::make(shape, |index| self.round(value(&index))).values;
        let last = x.shape.len() - 1;
        let reduced = |axis, index: &[usize]| {
            self.sum(&x.along(axis, &[&index[..axis], &[0], &index[axis..]].concat()))
        };
        match case.op {
            Op::Matmul | Op::Linear => each(&|at| {
                let product = self.dot(&x.along(last, at), &inputs[1].along(inputs[1].shape.len() - 2, at));
                inputs.get(2).map_or(product, |bias| product + bias.at(at))
            }),
            Op::MaxPool2d(options) => each(&|at| largest(window(x, options, at))),
            Op::AvgPool2d(options) => {
                each(&|at| self.sum(&window(x, options, at)) / (options.kernel[0] * options.kernel[1]) as f64)
            }
            Op::Sum { axis } => each(&|at| reduced(axis, at)),
            Op::Mean { axis } => each(&|at| reduced(axis, at) / x.shape[axis] as f64),
            Op::Softmax { axis } => by_rows(shape, axis, |at| self.softmax(&x.along(axis, at))),
            Op::LayerNorm { eps } => {
                by_rows(shape, last, |at| self.norm(x.along(last, at), inputs, eps, true))
            }
            Op::RmsNorm { eps } => {
                by_rows(shape, last, |at| self.norm(x.along(last, at), inputs, eps, false))
            }
            Op::Attention { causal, .. } => by_rows(shape, 3, |at| self.attend(inputs, at, causal)),
            Op::Add => each(&|at| x.at(at) + inputs[1].at(at)),
            Op::Mul => each(&|at| x.at(at) * inputs[1].at(at)),
            Op::Relu => each(&|at| largest([x.at(at), 0.0])),
            Op::Gelu => each(&|at| {
                let erf = self.round(libm::erf(self.round(x.at(at) / 2_f64.sqrt())));
                self.round(x.at(at) / 2.0) * self.round(1.0 + erf)
            }),
            Op::Silu => each(&|at| x.at(at) / self.round(1.0 + self.round((-x.at(at)).exp()))),
            Op::Cast { .. } => x.values.clone(),
            _ => self.conv(&case.op.conv_geometry().unwrap(), inputs, shape),
        }
    }

    /// Pairs each position of the smaller side with each weight, and sends the product to its output.
    fn conv(&self, geometry: &ConvGeometry, inputs: &[Dense], shape: &[usize]) -> Vec<f64> {
        let (x, weight) = (&inputs[0], &inputs[1]);
        let (small, large) = if geometry.transposed { (&x.shape[..], shape) } else { (shape, &x.shape[..]) };
        let per_group = weight.shape[0] / geometry.groups;
        let taps: Vec<_> = indices(&weight.shape[1..]).collect();
        let mut terms = vec![Vec::new(); shape.iter().product()];
        for near in indices(small) {
            let mut far = near.clone();
            for (tap, factor) in taps.iter().zip(&weight.values[near[1] * taps.len()..]) {
                far[1] = near[1] / per_group * weight.shape[1] + tap[0];
                for (axis, options) in (2..).zip(&geometry.axes) {
                    let padded = near[axis] * options.stride + tap[axis - 1] * options.dilation;
                    far[axis] = padded.wrapping_sub(options.padding.0);
                }
                if far.iter().zip(large).all(|(at, size)| at < size) {
                    let (from, to) = if geometry.transposed { (&near, &far) } else { (&far, &near) };
                    terms[position(shape, to)].push(x.at(from) * factor);
                }
            }
        }
        let biased = |(index, terms): (Vec<usize>, Vec<f64>)| {
            self.round(self.sum(&terms) + inputs.get(2).map_or(0.0, |bias| bias.values[index[1]]))
        };
        indices(shape).zip(terms).map(biased).collect()
    }

    fn softmax(&self, row: &[f64]) -> Vec<f64> {
        let top = largest(row.iter().copied());
        let powers: Vec<_> = row.iter().map(|value| self.round(self.round(value - top).exp())).collect();
        let total = self.positive_sum(&powers);
        powers.iter().map(|power| self.round(power / total)).collect()
    }

    fn norm(&self, mut row: Vec<f64>, inputs: &[Dense], eps: f64, centre: bool) -> Vec<f64> {
        let count = row.len() as f64;
        if centre {
            let mean = self.round(self.sum(&row) / count);
            row.iter_mut().for_each(|value| *value = self.round(*value - mean));
        }
        let squares: Vec<_> = row.iter().map(|value| value * value).collect();
        let variance = self.round(self.round(self.positive_sum(&squares) / count) + self.round(eps));
        let parameter =
            |input: usize, at: usize, default| inputs.get(input).map_or(default, |it| it.values[at]);
        let scaled = |(at, value): (usize, &f64)| {
            let normal = self.round(value / self.round(variance.sqrt()));
            self.round(self.round(normal * parameter(1, at, 1.0)) + parameter(2, at, 0.0))
        };
        row.iter().enumerate().map(scaled).collect()
    }

    fn attend(&self, inputs: &[Dense], at: &[usize], causal: bool) -> Vec<f64> {
        let (query, k, v) = (inputs[0].along(3, at), &inputs[1], &inputs[2]);
        let score = |key| match causal && key > at[2] {
            true => f64::NEG_INFINITY,
            false => self
                .round(self.dot(&query, &k.along(3, &[at[0], at[1], key, 0])) / (query.len() as f64).sqrt()),
        };
        let shares = self.softmax(&(0..k.shape[2]).map(score).collect::<Vec<_>>());
        (0..v.shape[3]).map(|column| self.dot(&shares, &v.along(2, &[at[0], at[1], 0, column]))).collect()
    }
}

fn by_rows(shape: &[usize], axis: usize, row: impl Fn(&[usize]) -> Vec<f64>) -> Vec<f64> {
    let mut output = vec![0.0; shape.iter().product()];
    for mut index in indices(shape).filter(|index| index[axis] == 0) {
        for value in row(&index) {
            output[position(shape, &index)] = value;
            index[axis] += 1;
        }
    }
    output
}

fn window(x: &Dense, options: PoolOptions, at: &[usize]) -> Vec<f64> {
    let inside = |offset: Vec<usize>| {
        let [row, column] = [0, 1].map(|axis| {
            (at[axis + 2] * options.stride[axis] + offset[axis]).wrapping_sub(options.padding[axis])
        });
        (row < x.shape[2] && column < x.shape[3]).then(|| x.at(&[at[0], at[1], row, column]))
    };
    indices(&options.kernel).filter_map(inside).collect()
}
