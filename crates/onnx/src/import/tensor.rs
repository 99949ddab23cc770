//! What is known about a tensor before the model runs.

use bytemuck::pod_read_unaligned as read;
use half::f16;
use rten_onnx::onnx::{DataType, TensorProto};

/// rten-shape-inference counts in `i32`.
pub const MOST_ELEMENTS: i64 = i32::MAX as i64;
/// Enough for any shape, list of axes or scale.
pub const MOST_VALUES: usize = 64;
pub const MISFIT: &str = "its inputs and attributes do not fit together";
/// Unlike [`MISFIT`], which may be a form that we do not follow, this stops any runtime.
pub const MISMATCH: &str = "the sizes of its inputs do not fit together";

#[derive(Clone, Debug, Default)]
pub struct Tensor {
    pub shape: Vec<usize>,
    /// Only of small tensors, such as those from which a model computes shapes.
    pub values: Option<Vec<f64>>,
    pub float: bool,
    /// Depends on weights and shapes alone.
    pub constant: bool,
}

impl Tensor {
    pub fn new(sizes: &[i64]) -> Result<Self, String> {
        if sizes.len() > MOST_VALUES || sizes.iter().any(|&size| size < 0) {
            return Err(MISFIT.into());
        }
        if sizes.iter().fold(1_i64, |product, &size| product.saturating_mul(size.max(1))) > MOST_ELEMENTS {
            return Err(format!("a tensor is over the limit of {MOST_ELEMENTS} elements"));
        }
        Ok(Self { shape: sizes.iter().map(|&size| size as usize).collect(), ..Self::default() })
    }

    pub fn list(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        Self { shape: vec![values.len()], ..Self::default() }.holding(Some(values))
    }

    pub fn stored(proto: &TensorProto) -> Result<Self, String> {
        let float = proto.data_type.is_some_and(is_float);
        let tensor = Self { float, constant: true, ..Self::new(&proto.dims)? };
        let values = (tensor.len() <= MOST_VALUES).then(|| stored_values(proto)).flatten();
        Ok(tensor.holding(values))
    }

    /// Keeps the values if they are few, and fill the shape.
    pub fn holding(self, values: Option<Vec<f64>>) -> Self {
        let values = values.filter(|values| values.len() == self.len() && values.len() <= MOST_VALUES);
        Self { values, ..self }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn sizes(&self) -> Vec<i64> {
        self.shape.iter().map(|&size| size as i64).collect()
    }

    pub fn number(&self) -> Option<f64> {
        self.values.as_ref().filter(|values| values.len() == 1).map(|values| values[0])
    }

    pub fn known(&self) -> Result<&[f64], String> {
        self.values.as_deref().ok_or_else(|| "its shape depends on values that are not known".into())
    }

    pub fn integers(&self) -> Result<Vec<i64>, String> {
        Ok(self.known()?.iter().map(|&value| value as i64).collect())
    }

    /// An axis of this tensor, where -1 is the last.
    pub fn axis(&self, axis: i64) -> Result<usize, String> {
        let rank = self.shape.len() as i64;
        if (-rank..rank).contains(&axis) { Ok(axis.rem_euclid(rank) as usize) } else { Err(MISFIT.into()) }
    }
}

pub fn is_float(data_type: DataType) -> bool {
    [DataType::FLOAT, DataType::FLOAT16, DataType::BFLOAT16, DataType::DOUBLE].contains(&data_type)
}

fn stored_values(proto: &TensorProto) -> Option<Vec<f64>> {
    let raw = |width: usize, decode: fn(&[u8]) -> f64| {
        Some(proto.raw_data.as_ref()?.borrow().chunks_exact(width).map(decode).collect())
    };
    let small = proto.int32_data.iter().copied();
    Some(match proto.data_type? {
        DataType::FLOAT => raw(4, |bytes| read::<f32>(bytes).into())
            .unwrap_or_else(|| proto.float_data.iter().map(|&value| value.into()).collect()),
        DataType::DOUBLE => raw(8, read).unwrap_or_else(|| proto.double_data.clone()),
        DataType::FLOAT16 => raw(2, |bytes| read::<f16>(bytes).into())
            .unwrap_or_else(|| small.map(|bits| f16::from_bits(bits as u16).into()).collect()),
        DataType::INT64 => raw(8, |bytes| read::<i64>(bytes) as f64)
            .unwrap_or_else(|| proto.int64_data.iter().map(|&value| value as f64).collect()),
        DataType::INT32 => {
            raw(4, |bytes| read::<i32>(bytes).into()).unwrap_or_else(|| small.map(f64::from).collect())
        }
        DataType::BOOL => raw(1, |bytes| bytes[0].into()).unwrap_or_else(|| small.map(f64::from).collect()),
        _ => return None,
    })
}
