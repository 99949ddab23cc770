//! Files that are large, incomplete, damaged or no models at all.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256Plus;
use rten_onnx::onnx::{DataLocation, TensorProto};
use tensormark_onnx::writer::Attribute::{Int, Text};
use tensormark_onnx::writer::floats;
use tensormark_onnx::{ImportOutcome, ImportRequest, import};

use crate::model::{Model, failure, ints, outcome};

#[test]
fn external_weights_are_not_needed() {
    let external = Some(DataLocation::EXTERNAL);
    let weight = TensorProto { raw_data: None, data_location: external, ..floats("w", &[4, 5], &[]) };
    let model = Model::of(&[2, 4]).constant(weight).nodes("y = MatMul x w");
    model.gives(&["{op='linear', inputs=[[2,4],[5,4]]}"]);
}

#[test]
fn other_files_are_refused() {
    let huge_length = b"\x3a\xff\xff\xff\xff\xff\x0f";
    for bytes in [&b""[..], b"version https://git-lfs", b"PK\x03\x04", b"{\"cases\": []}", huge_length] {
        assert!(failure(bytes.to_vec(), &[]).starts_with("this is not an ONNX model"));
    }
}

#[test]
fn a_file_of_weights_is_called_what_it_is() {
    assert!(failure(b"GGUF\x03\0\0\0\0\0\0\0".to_vec(), &[]).contains("a GGUF file"));
    assert!(failure(b"\x09\0\0\0\0\0\0\0{\"w\": {}}".to_vec(), &[]).contains("a safetensors file"));
}

#[test]
fn a_file_that_is_cut_short_never_imports_as_a_smaller_model() {
    let model = Model::of(&[2, 16]).weight("w", &[16, 16]).nodes("a = MatMul x w; y = Relu a");
    let (bytes, whole) = (model.bytes(), model.imported());
    for len in 0..bytes.len() {
        match outcome(bytes[..len].to_vec(), &[]) {
            ImportOutcome::Imported(imported) => assert_eq!(imported, whole),
            other => assert!(matches!(other, ImportOutcome::Failed(why) if why.contains("cut short"))),
        }
    }
}

#[test]
fn endless_nesting_is_refused() {
    // A graph's node's attribute's graph, and so on. Each length takes three bytes.
    let mut reversed = Vec::new();
    for tag in [0x32, 0x2a, 0x0a].repeat(10_000).into_iter().chain([0x3a]) {
        let len = reversed.len();
        reversed.extend([(len >> 14) as u8, (len >> 7) as u8 | 0x80, len as u8 | 0x80, tag]);
    }
    reversed.reverse();
    assert!(failure(reversed, &[]).contains("nested too deeply"));
}

#[track_caller]
fn assert_valid_or_refused(bytes: Vec<u8>) {
    if let ImportOutcome::Imported(imported) = outcome(bytes, &[]) {
        imported.suite.plan().unwrap();
    }
}

#[test]
fn a_damaged_file_gives_a_valid_suite_or_a_refusal() {
    let model = Model::of(&[1, 2, 6]).weight("w", &[2, 2, 3]).list("to", &[2, -1]);
    let bytes = model.node("c = Conv x w", &[("pads", ints(&[1, 1]))]).nodes("y = Reshape c to").bytes();
    for place in 0..bytes.len() {
        for byte in [0, 1, 0x7f, 0x80, 0xff] {
            let mut damaged = bytes.clone();
            damaged[place] = byte;
            assert_valid_or_refused(damaged);
        }
    }
}

#[test]
fn a_senseless_graph_gives_a_valid_suite_or_a_refusal() {
    let words = |text: &'static str| text.split(' ').collect::<Vec<_>>();
    let ops = words(
        "Add ArgMax Attention AveragePool Cast Concat Constant ConstantOfShape Conv ConvTranspose DepthToSpace \
         Div Einsum Expand Flatten Gather GatherElements GatherND Gemm GlobalAveragePool GridSample \
         GroupQueryAttention LSTM MultiHeadAttention \
         LayerNormalization MatMul MatMulNBits MaxPool Pad Range ReduceMean Reshape Resize Shape Size \
         SkipLayerNormalization Slice Softmax Split Squeeze Tile Transpose Unsqueeze Where",
    );
    let (single, listed) = (
        words("axis group K N blocksize batch_dims start to transA num_heads hidden_size"),
        words("axes pads perm strides dilations kernel_shape output_shape split"),
    );
    let numbers = [0, 0, 1, 1, 1, 2, 2, 3, -1, -2, 1 << 20, i32::MAX.into(), i64::MAX, i64::MIN];
    let mut random = Xoshiro256Plus::seed_from_u64(0);
    let mut draw = |most: usize| -> Vec<i64> {
        (0..random.random_range(0..=most)).map(|_| *numbers.choose(&mut random).unwrap()).collect()
    };
    let mut pick = Xoshiro256Plus::seed_from_u64(1);
    for _ in 0..2_000 {
        let shape: Vec<_> = draw(4).iter().map(|&size| size.unsigned_abs() as usize % (1 << 31)).collect();
        let mut model = Model::of(&shape).list("a", &draw(4)).list("b", &draw(1)).number("c", 2.0);
        let mut names = words("x x a b b c _");
        for output in words("d e f g") {
            let inputs: Vec<_> =
                (0..pick.random_range(1..=5)).map(|_| *names.choose(&mut pick).unwrap()).collect();
            let attributes = [
                (*single.choose(&mut pick).unwrap(), Int(*numbers.choose(&mut pick).unwrap())),
                (*listed.choose(&mut pick).unwrap(), ints(&draw(4))),
                ("equation", Text("...ij,jk->...ik")),
            ];
            let op = ops.choose(&mut pick).unwrap();
            model = model.node(&format!("{output} = {op} {}", inputs.join(" ")), &attributes);
            names.push(output);
        }
        assert_valid_or_refused(model.bytes());
    }
}

#[test]
fn weights_are_skipped_and_not_read() {
    struct Counted(Cursor<Vec<u8>>, usize);

    impl Read for Counted {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer).inspect(|len| self.1 += len)
        }
    }

    impl Seek for Counted {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }

    let model = Model::of(&[1, 2000]).weight("w", &[2000, 2000]).nodes("y = MatMul x w");
    let mut file = Counted(Cursor::new(model.bytes()), 0);
    assert!(matches!(import(&ImportRequest::default(), &mut file), ImportOutcome::Imported(_)));
    assert!(file.1 < 1_000_000, "{} of 16 MB were read", file.1);
}
