//! Seeded tables of ten mixed kernels, sized to take from about 10 µs to 5 ms.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tensormark_suite::{CaseSpec, Dims, Engine, OpKind, PerAxis};

const ROWS: usize = 10;

pub fn table(seed: u64, engine: Engine) -> Vec<CaseSpec> {
    use OpKind::{Add, Conv1d, Conv2d, Gelu, LayerNorm, Matmul, MaxPool2d, Softmax};
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut kinds: [OpKind; ROWS] =
        [Matmul, Matmul, Matmul, Conv2d, Conv2d, Conv1d, Softmax, LayerNorm, Add, Gelu];
    if random.random() {
        kinds[5] = MaxPool2d;
    }
    kinds.shuffle(&mut random);
    let row = |(index, kind)| {
        let target_ns = 10e3 * 500f64.powf(index as f64 / (ROWS - 1) as f64);
        kernel(kind, target_ns / ns_per_unit(kind, engine), &mut random)
    };
    kinds.into_iter().enumerate().map(row).collect()
}

/// Roughly, per multiply-add or per element.
fn ns_per_unit(kind: OpKind, engine: Engine) -> f64 {
    match (kind, engine) {
        (OpKind::Matmul, _) => 0.06,
        (OpKind::Conv1d, Engine::BurnNdarray) => 0.8,
        (OpKind::Conv2d, Engine::BurnNdarray | Engine::Candle) => 0.25,
        (OpKind::Conv1d | OpKind::Conv2d, _) => 0.1,
        (OpKind::Add, _) => 0.5,
        (OpKind::LayerNorm, Engine::BurnFlex) => 0.7,
        (OpKind::LayerNorm | OpKind::MaxPool2d, _) => 3.0,
        _ => 11.0,
    }
}

fn kernel(op: OpKind, units: f64, random: &mut impl Rng) -> CaseSpec {
    let mut near = |size: f64| (size * random.random_range(0.7..1.4)).max(2.0) as usize;
    let rest = |used: usize| (units / used as f64).max(2.0);
    let mut spec = CaseSpec { op, ..CaseSpec::default() };
    let shapes = match op {
        OpKind::Matmul => {
            let (m, k) = (near(units.cbrt()), near(units.cbrt()));
            vec![vec![m, k], vec![k, rest(m * k) as usize]]
        }
        OpKind::Conv1d => {
            let channels = near(units.powf(0.25));
            vec![vec![1, channels, rest(3 * channels * channels) as usize + 2], vec![channels, channels, 3]]
        }
        OpKind::Conv2d => {
            let channels = 4 * near(units.powf(0.22) / 4.0);
            let side = rest(9 * channels * channels).sqrt() as usize + 2;
            vec![vec![1, channels, side, side], vec![channels, channels, 3, 3]]
        }
        OpKind::MaxPool2d => {
            spec.kernel = Some(PerAxis::All(2));
            let channels = near(8.0);
            let side = rest(channels).sqrt() as usize + 2;
            vec![vec![1, channels, side, side]]
        }
        _ => {
            let width = near(units.sqrt().min(1024.0));
            let x = vec![rest(width) as usize, width];
            match op {
                OpKind::LayerNorm => vec![x, vec![width], vec![width]],
                OpKind::Add => vec![x.clone(), x],
                _ => vec![x],
            }
        }
    };
    spec.inputs = shapes.iter().map(|shape| Dims::from(&shape[..]).into()).collect();
    spec
}
