//! Reads an .onnx file, without its weights.

use std::io::{self, Cursor};

use rten_onnx::onnx::{GraphProto, ModelProto};
use rten_onnx::protobuf::{
    DecodeMessage, ErrorKind, Fields, OwnedValues, ProtobufError, ReadValue, ValueReader,
};

use super::tensor::MOST_VALUES;

/// The parser recurses into subgraphs without a limit of its own. A worker's stack has 1 MiB.
const MOST_STACK_BYTES: usize = 256 << 10;

pub struct Model {
    pub graph: GraphProto,
    /// The version of the standard operators.
    pub opset: i64,
}

pub fn read(bytes: &[u8]) -> Result<Model, String> {
    let refusal = |why: &str| format!("this is not an ONNX model, or it is cut short: {why}");
    let reader = || Weightless {
        inner: ValueReader::from_buf(bytes),
        len: bytes.len() as u64,
        stack_start: stack_place(),
    };
    let model = Outline::decode(reader()).and_then(|_| ModelProto::decode(reader()));
    let model = model.map_err(|error| refusal(&error.kind().to_string()))?;
    let graph = model.graph.ok_or_else(|| refusal("it has no graph"))?;
    let standard = model.opset_import.iter().find(|set| is_standard(set.domain.as_deref()));
    let opset = standard.and_then(|set| set.version).ok_or_else(|| refusal("it names no ONNX opset"))?;
    Ok(Model { graph, opset })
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
struct Weightless<'a> {
    inner: ValueReader<Cursor<&'a [u8]>>,
    len: u64,
    stack_start: usize,
}

fn stack_place() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

impl Weightless<'_> {
    fn require(&self, len: usize) -> Result<(), ProtobufError> {
        let fits = len as u64 <= self.len.saturating_sub(self.position());
        if fits { Ok(()) } else { Err(ProtobufError::new(ErrorKind::Eof)) }
    }
}

impl ReadValue for Weightless<'_> {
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
