//! Forms that a library has no single call for, and that its users compose.

use tensormark_suite::DType::F32;
use tensormark_suite::Engine::{BurnFlex, Candle};
use tensormark_suite::WeightFormat;
use tensormark_suite::support::unsupported_reason;

use crate::workers::run;
use crate::{assert_faults, case, contender, on_every_engine};

const QKV: &str = "op = 'attention', inputs = [[1, 2, 5, 8], [1, 2, 5, 8], [1, 2, 5, 8]]";
const HEADS_SWAPPED: &str = "{ shape = [2, 5, 3, 4], view = [{ transpose = [1, 2] }] }";

#[test]
fn each_is_right_and_says_how_it_was_composed() {
    let image = "inputs = [[2, 4, 7, 9], [4, 2, 3, 2]]";
    for (engine, keys, words) in [
        (Candle, "op = 'max_pool2d', inputs = [{ shape = [2, 2, 7, 6], offset = -2 }], kernel = [3, 4], padding = [1, 2]".into(), "pad_with_same"),
        (Candle, "op = 'avg_pool2d', inputs = [[2, 2, 7, 6]], kernel = 3, padding = [0, 1]".into(), "pad_with_zeros"),
        (Candle, format!("op = 'conv2d', {image}, groups = 2, padding = [[1, 2], [3, 1]]"), "pad_with_zeros"),
        (Candle, format!("op = 'conv2d', {image}, groups = 2, stride = [2, 4]"), "strides by 2 and selects"),
        (Candle, "op = 'conv2d', inputs = [[1, 2, 3, 9], [2, 2, 1, 3]], dilation = [1, 2], padding = [0, 2]".into(), "pad_with_zeros"),
        (Candle, "op = 'conv_transpose2d', inputs = [[2, 4, 3, 5], [4, 3, 3, 2], [6]], groups = 2".into(), "each group"),
        (Candle, format!("op = 'conv_transpose2d', {image}, stride = 2, padding = [[1, 2], [2, 1]], output_padding = [0, 1]"), "narrow"),
        (Candle, format!("op = 'matmul', inputs = [{HEADS_SWAPPED}, [2, 3, 4, 2]]"), "contiguous"),
        (Candle, format!("op = 'linear', inputs = [{HEADS_SWAPPED}, [7, 4]]"), "contiguous"),
        (Candle, "op = 'matmul', inputs = [[2, 1, 3, 3, 5], [2, 1, 5, 4]]".into(), "reshape"),
        (Candle, QKV.into(), "softmax_last_dim"),
        (BurnFlex, "op = 'conv3d', inputs = [[1, 2, 3, 4, 5], [2, 2, 2, 2, 2]], padding = [[0, 1], [2, 1], [1, 1]]".into(), "`pad`"),
        (BurnFlex, format!("op = 'conv_transpose2d', {image}, padding = [[0, 1], [2, 1]]"), "narrow"),
    ] {
        let (contender, case) = (contender(engine, F32, F32, None), case(&format!("{{ {keys} }}")));
        assert_eq!(unsupported_reason(&contender, &case), None);
        let notes = run(&contender, &case).unwrap().1.notes;
        assert!(notes.iter().any(|note| note.contains(words)), "{keys}: {notes:?}");
        assert_faults(&on_every_engine(F32, F32, None), &[case], &[]);
    }
}

#[test]
fn only_a_case_that_asks_for_flash_gets_it() {
    // `flash_attn` keeps its scores in f32. A matmul in f16 cannot hold these, which are 80,000.
    let large = "{ shape = [1, 1, 2, 8], values = [100] }";
    let candle = contender(Candle, tensormark_suite::DType::F16, tensormark_suite::DType::F16, None);
    let is_finite = |flash: bool| {
        let table = format!("{{ op = 'attention', inputs = [{large}, {large}, {large}], flash = {flash} }}");
        run(&candle, &case(&table)).unwrap().0.get(0).is_finite()
    };
    assert_eq!([is_finite(false), is_finite(true)], [false, true]);
}

#[test]
fn a_linear_holds_a_dense_copy_of_its_weight() {
    let case = case(
        "{ op = 'linear', inputs = [[1, 64], { shape = [99, 8], view = [{ narrow = [0, 3, 64] }, { transpose = [0, 1] }] }, [8]] }",
    );
    for contender in on_every_engine(F32, F32, None) {
        assert_eq!(
            run(&contender, &case).unwrap().1.stored_bytes,
            4 * (64 + 8 * 64 + 8),
            "{}",
            contender.name
        );
    }
    let quantized = run(&contender(Candle, F32, F32, Some(WeightFormat::Q8_0)), &case).unwrap().1;
    assert_eq!(quantized.stored_bytes, 4 * (64 + 8) + 16 * 34);
}

/// candle folds the batches into rows as if x were contiguous. That is its own call, so we show it.
#[test]
fn candles_linear_misreads_batches_of_a_transposed_input() {
    let case = case(
        "{ name = 'it', op = 'linear', inputs = [{ shape = [2, 4, 3], view = [{ transpose = [1, 2] }] }, [5, 4]] }",
    );
    assert_faults(&on_every_engine(F32, F32, None), &[case], &["candle: it"]);
}
