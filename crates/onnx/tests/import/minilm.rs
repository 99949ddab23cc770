//! A real model. docs/import.md says how to run this.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tensormark_suite::{Case, OpKind};

use crate::model::{failure, imported};

#[test]
#[ignore = "needs Xenova/all-MiniLM-L6-v2's ONNX files in the folder that MINILM_DIR names"]
fn both_files_give_the_layers_of_the_models_config() {
    let folder = PathBuf::from(std::env::var_os("MINILM_DIR").expect("MINILM_DIR is set"));
    let mut suites = Vec::new();
    for file in ["model.onnx", "model_quantized.onnx"] {
        let bytes = std::fs::read(folder.join(file)).unwrap();
        let imported = imported(bytes.clone(), &[("batch_size", 1), ("sequence_length", 128)]);
        let cases = imported.suite.plan().unwrap().cases;
        let of = |kind| cases.iter().filter(move |case| case.kind == kind);
        let shapes = |case: &Case| (case.inputs[0].shape(), case.inputs[1].shape(), case.count);
        let matmuls = [
            (vec![1, 12, 128, 32], vec![1, 12, 32, 128], 6),
            (vec![1, 12, 128, 128], vec![1, 12, 128, 32], 6),
        ];
        assert_eq!(of(OpKind::Matmul).map(shapes).collect::<Vec<_>>(), matmuls, "{file}");
        let dense = [
            (vec![1, 128, 384], vec![384, 384], 24),
            (vec![1, 128, 384], vec![1536, 384], 6),
            (vec![1, 128, 1536], vec![384, 1536], 6),
        ];
        assert_eq!(of(OpKind::Linear).map(shapes).collect::<Vec<_>>(), dense, "{file}");
        assert!(of(OpKind::Linear).all(|case| case.inputs.len() == 3), "{file}");
        for (kind, count) in [(OpKind::Softmax, 6), (OpKind::Gelu, 6), (OpKind::LayerNorm, 13)] {
            assert_eq!(of(kind).map(|case| case.count).collect::<Vec<_>>(), [count], "{file}: {kind}");
        }
        assert!(imported.suite.is_whole(), "{file}");
        assert_eq!(imported.suite.float_stand_in, file.contains("quantized"));
        let refusal = failure(bytes, &[("batch_size", 1), ("sequence_length", 600)]);
        assert!(refusal.contains("1×600×384 and 1×512×384"), "{refusal}");
        suites.push(BTreeSet::from_iter(cases.into_iter().map(|case| (case.name, case.count))));
    }
    assert_eq!(suites[0], suites[1]);
}
