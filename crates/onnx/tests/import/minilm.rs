//! A real model. docs/import.md says how to run this.

use std::path::PathBuf;

use tensormark_suite::{Case, OpKind};

use crate::model::imported;

#[test]
#[ignore = "needs Xenova/all-MiniLM-L6-v2's ONNX files in the folder that MINILM_DIR names"]
fn both_files_give_the_layers_of_the_models_config() {
    let folder = PathBuf::from(std::env::var_os("MINILM_DIR").expect("MINILM_DIR is set"));
    for file in ["model.onnx", "model_quantized.onnx"] {
        let bytes = std::fs::read(folder.join(file)).unwrap();
        let imported = imported(bytes, &[("batch_size", 1), ("sequence_length", 128)]);
        let cases = imported.suite.plan().unwrap().cases;
        let of = |kind| cases.iter().filter(move |case| case.kind == kind);
        let shapes = |case: &Case| (case.inputs[0].shape(), case.inputs[1].shape(), case.count);
        let matmuls = [
            (vec![1, 128, 384], vec![384, 384], 24),
            (vec![1, 12, 128, 32], vec![1, 12, 32, 128], 6),
            (vec![1, 12, 128, 128], vec![1, 12, 128, 32], 6),
            (vec![1, 128, 384], vec![384, 1536], 6),
            (vec![1, 128, 1536], vec![1536, 384], 6),
        ];
        assert_eq!(of(OpKind::Matmul).map(shapes).collect::<Vec<_>>(), matmuls, "{file}");
        for (kind, count) in [(OpKind::Softmax, 6), (OpKind::Gelu, 6), (OpKind::LayerNorm, 13)] {
            assert_eq!(of(kind).map(|case| case.count).collect::<Vec<_>>(), [count], "{file}: {kind}");
        }
        assert!(imported.left_out.iter().all(|left| !left.reason.contains("unknown")), "{file}");
    }
}
