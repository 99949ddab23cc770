//! Reads an .onnx file, without its weights.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use rten_onnx::onnx::{GraphProto, ModelProto};
use rten_onnx::protobuf::{
    DecodeMessage, ErrorKind, Fields, OwnedValues, ProtobufError, ReadPos, ReadValue, ValueReader,
};

use super::tensor::MOST_VALUES;

/// The parser recurses into subgraphs without a limit of its own. A worker's stack has 1 MiB.
const MOST_STACK_BYTES: usize = 256 << 10;

/// In a browser, a read of this much takes little longer than a read of one byte.
const READ_BYTES: usize = 256 << 10;

pub struct Model {
    pub graph: GraphProto,
    /// The version of the standard operators.
    pub opset: i64,
}

pub fn read(mut file: impl Read + Seek) -> Result<Model, String> {
    let refusal = |why: &str| format!("this is not an ONNX model, or it is cut short: {why}");
    if let Some(format) = weights_format(&mut file) {
        return Err(format!(
            "this is not an ONNX model but a {format} file, which holds weights and no graph. Export the model to ONNX"
        ));
    }
    let model = decode::<Outline>(&mut file).and_then(|_| decode::<ModelProto>(&mut file));
    let model = model.map_err(|error| refusal(&error.kind().to_string()))?;
    let graph = model.graph.ok_or_else(|| refusal("it has no graph"))?;
    let standard = model.opset_import.iter().find(|set| is_standard(set.domain.as_deref()));
    let opset = standard.and_then(|set| set.version).ok_or_else(|| refusal("it names no ONNX opset"))?;
    Ok(Model { graph, opset })
}

/// The formats that are most often taken for a model, by their first bytes.
fn weights_format(file: &mut impl Read) -> Option<&'static str> {
    let mut start = [0; 10];
    file.read_exact(&mut start).ok()?;
    match start {
        [b'G', b'G', b'U', b'F', ..] => Some("GGUF"),
        [_, _, _, _, 0, 0, 0, 0, b'{', b'"'] => Some("safetensors"),
        _ => None,
    }
}

fn decode<T: DecodeMessage<Types = OwnedValues>>(mut file: impl Read + Seek) -> Result<T, ProtobufError> {
    let len = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let inner = ValueReader::new(ReadPos::new(BufReader::with_capacity(READ_BYTES, file)));
    T::decode(Weightless { inner, len, stack_start: stack_place() })
}

pub fn is_standard(domain: Option<&str>) -> bool {
    matches!(domain, None | Some("" | "ai.onnx"))
}

/// Checks that each top-level field is whole: the parser takes the file's end for a message's end.
struct Outline;

impl DecodeMessage for Outline {
    type Types = OwnedValues;

    fn decode_fields<R: ReadValue<Types = OwnedValues>>(
        mut fields: Fields<R>,
    ) -> Result<Self, ProtobufError> {
        while let Some(mut field) = fields.next()? {
            field.skip()?;
        }
        Ok(Self)
    }
}

/// Skips large blobs, and refuses a length that passes the end before anything is allocated for it.
struct Weightless<R> {
    inner: R,
    len: u64,
    stack_start: usize,
}

fn stack_place() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

impl<R: ReadValue<Types = OwnedValues>> Weightless<R> {
    fn require(&self, len: usize) -> Result<(), ProtobufError> {
        let fits = len as u64 <= self.len.saturating_sub(self.position());
        if fits { Ok(()) } else { Err(ProtobufError::new(ErrorKind::Eof)) }
    }
}

impl<R: ReadValue<Types = OwnedValues>> ReadValue for Weightless<R> {
    type Types = OwnedValues;

    fn read_i32(&mut self) -> Result<i32, ProtobufError> {
        self.inner.read_i32()
    }

    fn read_i64(&mut self) -> Result<i64, ProtobufError> {
        self.inner.read_i64()
    }

    fn read_varint(&mut self) -> Result<u64, ProtobufError> {
        if stack_place().abs_diff(self.stack_start) > MOST_STACK_BYTES {
            return Err(io::Error::other("its graphs are nested too deeply").into());
        }
        self.inner.read_varint()
    }

    fn read_bytes(&mut self, len: usize) -> Result<Vec<u8>, ProtobufError> {
        if len > MOST_VALUES * size_of::<i64>() {
            return self.skip(len).map(|()| Vec::new());
        }
        self.inner.read_bytes(len)
    }

    fn read_string(&mut self, len: usize) -> Result<String, ProtobufError> {
        self.require(len)?;
        self.inner.read_string(len)
    }

    fn skip(&mut self, len: usize) -> Result<(), ProtobufError> {
        self.require(len)?;
        self.inner.skip(len)
    }

    fn position(&self) -> u64 {
        self.inner.position()
    }
}
