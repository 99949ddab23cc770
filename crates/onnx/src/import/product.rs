//! The many forms of a matmul node.

use rten_shape_inference::ops;

use super::infer::apply;
use super::node::Node;
use super::tensor::{MISFIT, MISMATCH, Tensor};

pub const MATMULS: &str = "MatMul MatMulInteger MatMulIntegerToFloat DynamicQuantizeMatMul QLinearMatMul \
    MatMulNBits FusedMatMul Gemm QGemm";

/// Any of [`MATMULS`], as a product of matrices.
pub struct Product {
    /// After any transpose, and with at least two axes.
    pub factors: [Vec<usize>; 2],
    pub transposed: [bool; 2],
    pub output: Tensor,
}

impl Product {
    pub fn of(node: &Node) -> Result<Self, String> {
        if node.flag("transBatchA") || node.flag("transBatchB") {
            return Err("it transposes batch axes".into());
        }
        let mut factors = node.operands()?.map(|factor| factor.shape.clone());
        if node.op == "MatMulNBits" {
            factors[1] = Tensor::new(&["K", "N"].map(|name| node.int(name).unwrap_or(-1)))?.shape;
        }
        let vectors = factors.each_ref().map(|factor| factor.len() == 1);
        let mut transposed = [node.flag("transA"), node.flag("transB")];
        for (side, factor) in factors.iter_mut().enumerate() {
            transposed[side] &= !vectors[side];
            match factor.len() {
                0 => return Err(MISFIT.into()),
                1 => factor.insert(side, 1),
                rank if transposed[side] => factor.swap(rank - 2, rank - 1),
                _ => {}
            }
        }
        if factors[0].last() != factors[1].iter().rev().nth(1) {
            return Err(MISMATCH.into());
        }
        let [a, b] = factors.clone().map(|shape| Tensor { shape, ..Tensor::default() });
        let mut output = apply(&ops::MatMul, &[Some(&a), Some(&b)])?.pop().ok_or(MISFIT)?;
        let rows = output.shape.len() - 2;
        for side in [1, 0].into_iter().filter(|&side| vectors[side]) {
            output.shape.remove(rows + side);
        }
        Ok(Self { factors, transposed, output })
    }
}
