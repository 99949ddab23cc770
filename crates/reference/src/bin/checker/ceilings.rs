//! What one thread of this browser can do at best, to judge a kernel's rate against.

use std::arch::wasm32::{f32x4_add, f32x4_mul, f32x4_splat, v128};
use std::hint::black_box;

use tensormark_protocol::Ceilings;
use tensormark_worker::clock::now_ns;

const ROUNDS: usize = 20_000;
/// Larger than the last cache of a desktop processor.
const BUFFER_BYTES: usize = 128 << 20;

pub fn measure() -> Ceilings {
    // Too few chains wait on latency and too many spill registers; where depends on the browser.
    let gflop_per_s =
        [chain_rate::<6>(), chain_rate::<8>(), chain_rate::<12>()].into_iter().fold(0.0, f64::max);
    let buffer = vec![f32x4_splat(1.0); BUFFER_BYTES / size_of::<v128>()];
    let read_all = || buffer.chunks(1 << 16).for_each(read);
    Ceilings { gflop_per_s, gb_per_s: best_rate(BUFFER_BYTES, 4, read_all) }
}

fn chain_rate<const CHAINS: usize>() -> f64 {
    const FLOPS_PER_STEP: usize = 8;
    best_rate(ROUNDS * CHAINS * FLOPS_PER_STEP, 6, multiply_add::<CHAINS>)
}

/// Units per nanosecond in the best of `spans` spans, so that the slow first tier does not count.
fn best_rate(units: usize, spans: usize, work: impl Fn()) -> f64 {
    const SPAN_NS: f64 = 10e6;
    let span = |_| {
        let (start, mut done) = (now_ns(), 0.0);
        loop {
            work();
            done += units as f64;
            let elapsed = now_ns() - start;
            if elapsed >= SPAN_NS {
                return done / elapsed;
            }
        }
    };
    (0..spans).map(span).fold(0.0, f64::max)
}

#[inline(never)]
fn multiply_add<const CHAINS: usize>() {
    let [factor, term] = black_box([f32x4_splat(0.5), f32x4_splat(1.0)]);
    let mut chains = black_box([term; CHAINS]);
    for _ in 0..ROUNDS {
        chains = chains.map(|chain| f32x4_add(f32x4_mul(chain, factor), term));
    }
    black_box(chains);
}

#[inline(never)]
fn read(buffer: &[v128]) {
    let mut sums = [f32x4_splat(0.0); 8];
    for line in black_box(buffer).as_chunks::<8>().0 {
        sums = std::array::from_fn(|lane| f32x4_add(sums[lane], line[lane]));
    }
    black_box(sums);
}
