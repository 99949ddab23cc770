//! Makes an operation of a call on candle's own tensors.

use candle_core::{Result, Tensor};
use tensormark_worker::eager::{self, Inputs};

use crate::tensor::CandleTensor;

pub(crate) type Operation = eager::Operation<CandleTensor>;

/// [`Inputs`], without the wrapper around each tensor.
pub(crate) struct Tensors<'a>(&'a Inputs<CandleTensor>);

impl Tensors<'_> {
    pub fn get(&self, position: usize) -> Result<Tensor> {
        Ok(self.0.get(position)?.0)
    }

    pub fn optional(&self, position: usize) -> Result<Option<Tensor>> {
        Ok(self.0.optional(position)?.map(|tensor| tensor.0))
    }
}

pub(crate) fn timed(call: impl Fn(Tensors) -> Result<Tensor> + 'static) -> Operation {
    Box::new(move |inputs| call(Tensors(inputs)).map(CandleTensor))
}

pub(crate) fn unary(call: impl Fn(&Tensor) -> Result<Tensor> + 'static) -> Operation {
    timed(move |inputs| call(&inputs.get(0)?))
}

pub(crate) fn binary(call: impl Fn(&Tensor, &Tensor) -> Result<Tensor> + 'static) -> Operation {
    timed(move |inputs| call(&inputs.get(0)?, &inputs.get(1)?))
}
