//! What an opened row shows.

use tensormark_report::Row;
use tensormark_suite::shape_label;

use super::{Facts, facts, number};
use crate::chart::rows::time_ns;
use crate::chart::text::percent;
use crate::table::Column;
use crate::words::{self, duration};

/// Everything that the report holds on one row, but for its samples and its comparison.
pub fn of_row(row: Row) -> Vec<Facts> {
    let (case, result) = (row.case, row.result());
    let timed = |column: Column| time_ns(row).and(column.value(row));
    let (accuracy, worst, output) = (&result.accuracy, &result.worst_element, &result.tensor_stats);
    let inputs: Vec<_> = case.case.inputs.iter().map(|input| shape_label(&input.shape.0)).collect();
    let mut lists = vec![
        facts(
            "Case",
            vec![
                ("Operation", Some(case.case.op.to_string())),
                ("Inputs as stored", Some(inputs.join(", "))),
                ("Output", Some(shape_label(&case.output_shape))),
                ("FLOPs", Some(case.flops.to_string())),
                ("Count", (case.count() > 1).then(|| case.count().to_string())),
            ],
        ),
        facts(
            "Time",
            vec![
                ("Typical call", timed(Column::Median).map(duration)),
                ("p95 of single calls", timed(Column::P95).map(duration)),
                ("MAD of samples", timed(Column::Mad).map(duration)),
                ("Time ratio", row.judgement().map(|it| words::interval(it.ratio))),
                ("Blocks", time_ns(row).map(|_| result.samples_ns.len().to_string())),
                ("Timed calls", time_ns(row).map(|_| result.timed_calls.to_string())),
                ("GFLOP/s", timed(Column::Gflops).map(number)),
                ("GB/s", timed(Column::Gbps).map(number)),
                ("Casts' share", result.cast_share.map(percent)),
            ],
        ),
        facts(
            "Error against f64",
            vec![
                ("Max error", accuracy.as_ref().map(|it| number(it.max_abs_error.0))),
                ("MSE", accuracy.as_ref().map(|it| number(it.mse.0))),
                ("SNR", accuracy.as_ref().map(|it| number(it.snr_db.0) + " dB")),
                ("PSNR", accuracy.as_ref().map(|it| number(it.psnr_db.0) + " dB")),
                ("Cosine", accuracy.as_ref().map(|it| words::significant(it.cosine_similarity.0, 8))),
                (
                    "Elements checked",
                    (result.checked_elements > 0).then(|| result.checked_elements.to_string()),
                ),
            ],
        ),
        facts(
            "Worst element",
            vec![
                ("Index", worst.as_ref().map(|it| format!("{:?}", it.index))),
                ("Expected", worst.as_ref().map(|it| words::significant(it.expected.0, 9))),
                ("Actual", worst.as_ref().map(|it| words::significant(it.actual.0, 9))),
                ("Tolerance", worst.as_ref().map(|it| number(it.tolerance.0))),
            ],
        ),
        facts(
            "Output tensor",
            vec![
                ("Elements", output.as_ref().map(|it| it.elements.to_string())),
                ("Not finite", output.as_ref().map(|it| it.non_finite.to_string())),
                ("Mean", output.as_ref().map(|it| number(it.mean))),
                ("RMS", output.as_ref().map(|it| number(it.rms))),
                ("Largest magnitude", output.as_ref().map(|it| number(it.abs_max))),
            ],
        ),
        facts(
            "Bytes",
            vec![
                ("Stored", result.stored_bytes.map(words::bytes)),
                ("Peak in one call", result.peak_bytes.map(words::bytes)),
                ("Least moved", result.moved_bytes.map(words::bytes)),
            ],
        ),
    ];
    lists.retain(|list| !list.entries.is_empty());
    lists
}
