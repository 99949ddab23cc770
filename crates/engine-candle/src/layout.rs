//! How an input lies in memory, which decides what candle's kernels take.

use tensormark_protocol::Task;
use tensormark_suite::Layout;

/// As the operation sees it: candle's cast writes a contiguous tensor.
fn arriving(Task { case, contender, .. }: &Task, position: usize) -> Layout {
    let input = &case.inputs[position];
    if contender.is_bridged() { Layout::contiguous(&input.shape()) } else { input.layout() }
}

pub(crate) fn is_contiguous(task: &Task, position: usize) -> bool {
    let Layout { shape, strides, .. } = arriving(task, position);
    let dense = Layout::contiguous(&shape).strides;
    (0..dense.len()).all(|axis| shape[axis] == 1 || strides[axis] == dense[axis])
}

/// Whether it has two batch axes that no single stride steps through. candle's matmul refuses that.
pub(crate) fn has_uneven_batches(task: &Task, position: usize) -> bool {
    let Layout { shape, strides, .. } = arriving(task, position);
    matches!(shape[..], [outer, inner, _, _] if outer > 1 && inner > 1 && strides[0] != strides[1] * inner)
}
