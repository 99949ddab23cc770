//! A case's inputs as a kernel sees them: rounded, and read through their views.

use half::{bf16, f16};

use crate::tolerance::Terms;
use tensormark_suite::{Case, Contender, DType, Fill, Input, Layout, View};

/// The dtypes that an input passes through before a kernel reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rounding {
    first: DType,
    last: DType,
}

impl Rounding {
    pub const NONE: Self = Self { first: DType::F64, last: DType::F64 };

    pub fn of(contender: &Contender) -> Self {
        let Contender { dtype, compute, .. } = *contender;
        Self { first: dtype, last: if compute.bytes() > dtype.bytes() { dtype } else { compute } }
    }

    #[inline]
    fn before_last(self, value: f64) -> f64 {
        if self.first == self.last { value } else { self.first.round(value) }
    }

    /// As engines cast. `from_f64` ignores low bits, so it would round some f32 values the other way.
    #[inline]
    fn to_half<T>(self, value: f64, from_f32: fn(f32) -> T, from_f64: fn(f64) -> T) -> T {
        if self.first == DType::F32 { from_f32(value as f32) } else { from_f64(self.before_last(value)) }
    }

    fn apply(self, value: f64) -> f64 {
        match self.last {
            DType::F16 => self.to_half(value, f16::from_f32, f16::from_f64).into(),
            DType::Bf16 => self.to_half(value, bf16::from_f32, bf16::from_f64).into(),
            wide => wide.round(self.before_last(value)),
        }
    }

    /// Whether all of this input becomes zero, though it was not.
    pub fn erases(self, input: &Input) -> bool {
        let values = telling_values(input);
        values.iter().any(|&value| value != 0.0) && values.iter().all(|&value| self.apply(value) == 0.0)
    }

    /// The dtype in which some finite value of this input becomes infinite.
    pub fn overflow(self, input: &Input) -> Option<DType> {
        let values = telling_values(input);
        let overflows =
            |dtype: &DType| values.iter().any(|&value| value.is_finite() && dtype.round(value).is_infinite());
        [self.first, self.last].into_iter().find(overflows)
    }
}

/// Every value of a patterned input, or the ends of a random one's usual range.
fn telling_values(input: &Input) -> Vec<f64> {
    let plain = match input.fill {
        _ if !input.values.is_empty() => input.values.iter().map(|value| value.0).collect(),
        Fill::Uniform => vec![-1.0, 1.0],
        Fill::Normal => vec![-4.0, 4.0],
        Fill::Ones => vec![1.0],
        Fill::Zeros => vec![0.0],
    };
    plain.into_iter().map(|value| value * input.scale + input.offset).collect()
}

/// In the narrowest form that holds them, since inputs can be large.
enum Values {
    F64(Vec<f64>),
    F32(Vec<f32>),
    F16(Vec<f16>),
    Bf16(Vec<bf16>),
}

pub(super) struct Operand {
    values: Values,
    pub layout: Layout,
    /// Stored values are random and centred on zero.
    centred: bool,
    repeats: bool,
    non_finite: bool,
    /// A power of two that divides every value, or 0.
    grain: f64,
}

impl Operand {
    pub fn all(case: &Case, seed: u64, rounding: Rounding) -> Vec<Self> {
        (0..case.inputs.len()).map(|position| Self::new(case, seed, position, rounding)).collect()
    }

    fn new(case: &Case, seed: u64, position: usize, rounding: Rounding) -> Self {
        let input = &case.inputs[position];
        let stored = |value| rounding.before_last(value);
        let to_f16 = |value| rounding.to_half(value, f16::from_f32, f16::from_f64);
        let to_bf16 = |value| rounding.to_half(value, bf16::from_f32, bf16::from_f64);
        let values = match rounding.last {
            DType::F64 => Values::F64(case.stored_values(seed, position, stored)),
            DType::F32 => Values::F32(case.stored_values(seed, position, |x| stored(x) as f32)),
            DType::F16 => Values::F16(case.stored_values(seed, position, to_f16)),
            DType::Bf16 => Values::Bf16(case.stored_values(seed, position, to_bf16)),
        };
        let random = input.values.is_empty() && matches!(input.fill, Fill::Uniform | Fill::Normal);
        let telling: Vec<_> = telling_values(input).into_iter().map(|value| rounding.apply(value)).collect();
        let grains = telling.iter().copied().map(lowest_bit);
        Self {
            values,
            // So that a linear is a matmul with a bias.
            layout: match case.is_linear_weight(position) {
                true => input.layout().viewed(&View::Transpose(0, 1)),
                false => input.layout(),
            },
            centred: random && input.offset == 0.0,
            repeats: input.view.iter().any(|step| matches!(step, View::Broadcast(_))),
            non_finite: !telling.iter().all(|value| value.is_finite()),
            grain: if random { 0.0 } else { grains.fold(f64::MAX, f64::min) },
        }
    }

    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The size of the axis that is `back` places from the end, where 1 is the last.
    pub fn size_from_end(&self, back: usize) -> usize {
        self.shape()[self.shape().len() - back]
    }

    #[inline]
    pub fn get(&self, place: usize) -> f64 {
        match &self.values {
            Values::F64(values) => values[place],
            Values::F32(values) => values[place].into(),
            Values::F16(values) => values[place].to_f32().into(),
            Values::Bf16(values) => values[place].to_f32().into(),
        }
    }

    /// Appends the values that are stored at these offsets from `start`. Offsets wrap around.
    pub fn gather(&self, start: usize, offsets: &[usize], into: &mut Vec<f64>) {
        self.append(offsets.iter().map(|&offset| start.wrapping_add(offset)), into);
    }

    /// [`Self::get`] for many places, with one loop for each dtype.
    #[inline]
    fn append(&self, places: impl Iterator<Item = usize>, into: &mut Vec<f64>) {
        match &self.values {
            Values::F64(values) => into.extend(places.map(|place| values[place])),
            Values::F32(values) => into.extend(places.map(|place| f64::from(values[place]))),
            Values::F16(values) => into.extend(places.map(|place| f64::from(values[place].to_f32()))),
            Values::Bf16(values) => into.extend(places.map(|place| f64::from(values[place].to_f32()))),
        }
    }

    /// Where an element is stored. `index` is aligned at the last axis, and broadcasts.
    #[inline]
    pub fn place(&self, index: &[usize]) -> usize {
        let Layout { shape, strides, offset } = &self.layout;
        let axes = shape.iter().zip(strides).rev().zip(index.iter().rev());
        axes.fold(*offset, |place, ((&size, stride), at)| if size == 1 { place } else { place + at * stride })
    }

    #[inline]
    pub fn at(&self, index: &[usize]) -> f64 {
        self.get(self.place(index))
    }

    /// The whole of `axis`, beginning at the element that is stored at `start`.
    #[inline]
    pub fn lane(&self, start: usize, axis: usize) -> Lane<'_> {
        Lane { operand: self, start, stride: self.layout.strides[axis], len: self.layout.shape[axis] }
    }

    /// What is known of this operand's values as the terms of a sum over `axes`.
    pub fn terms(&self, axes: impl IntoIterator<Item = usize>) -> Terms {
        let varies = |axis: usize| self.layout.strides[axis] != 0 || self.layout.shape[axis] == 1;
        Terms { random_signs: self.centred && axes.into_iter().all(varies), grain: self.grain }
    }

    pub fn has_non_finite(&self) -> bool {
        self.non_finite
    }

    /// Every element is a random draw of its own, centred on zero.
    pub fn is_noise(&self) -> bool {
        self.centred && !self.repeats
    }
}

impl Terms {
    /// Of the products of two operands.
    pub fn times(self, other: Self) -> Self {
        Self { random_signs: self.random_signs || other.random_signs, grain: self.grain * other.grain }
    }
}

fn lowest_bit(value: f64) -> f64 {
    if !value.is_normal() {
        return if value.is_subnormal() { 0.0 } else { f64::MAX };
    }
    let odd_part = value.to_bits() & ((1 << 52) - 1) | 1 << 52;
    value.abs() / (odd_part >> odd_part.trailing_zeros()) as f64
}

/// Evenly spaced elements of an operand.
#[derive(Clone, Copy)]
pub(super) struct Lane<'a> {
    operand: &'a Operand,
    start: usize,
    stride: usize,
    pub len: usize,
}

impl Lane<'_> {
    #[inline]
    pub fn get(self, step: usize) -> f64 {
        self.operand.get(self.start + step * self.stride)
    }

    #[inline]
    pub fn values(self) -> impl Iterator<Item = f64> {
        (0..self.len).map(move |step| self.get(step))
    }

    /// At most `len` elements, from the one at `skip`.
    #[inline]
    pub fn part(self, skip: usize, len: usize) -> Self {
        Self { start: self.start + skip * self.stride, len: len.min(self.len - skip), ..self }
    }

    /// Replaces `values` with these.
    pub fn read(self, values: &mut Vec<f64>) {
        values.clear();
        self.operand.append((0..self.len).map(|step| self.start + step * self.stride), values);
    }
}
