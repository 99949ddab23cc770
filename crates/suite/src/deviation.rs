//! Where a contender does something else on a case than its name and the case's say.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Case, CaseSpec, Contender, ContenderSpec, DType, Op, WeightFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deviation {
    /// The case has no weights that the contender's format applies to.
    Unquantized { format: WeightFormat, dtype: DType },
    /// A cast to the dtype that the tensor already has.
    NoWork { dtype: DType },
}

impl Deviation {
    /// A few words to put beside the contender's name.
    pub fn tag(self) -> String {
        match self {
            Self::Unquantized { dtype, .. } => format!("ran in {dtype}"),
            Self::NoWork { .. } => "no work".into(),
        }
    }

    /// Whether its time may be held against another contender's.
    pub fn is_comparable(self) -> bool {
        !matches!(self, Self::NoWork { .. })
    }
}

impl fmt::Display for Deviation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unquantized { format, dtype } => write!(
                f,
                "ran in {dtype}: {format} applies only to a linear, or a matmul whose second input has rank 2"
            ),
            Self::NoWork { dtype } => {
                write!(f, "a cast from {dtype} to {dtype} is no work, so its time is compared with no other")
            }
        }
    }
}

impl Case {
    pub fn deviation(&self, contender: &Contender) -> Option<Deviation> {
        let dtype = contender.compute;
        if self.op == (Op::Cast { to: dtype }) && !contender.is_bridged() {
            return Some(Deviation::NoWork { dtype });
        }
        let format = contender.weights.filter(|_| self.weights_of(contender).is_none())?;
        Some(Deviation::Unquantized { format, dtype })
    }
}

impl CaseSpec {
    /// As [`Case::deviation`], which is the same at every point of a sweep. None if either is not valid.
    pub fn deviation(&self, contender: &ContenderSpec) -> Option<Deviation> {
        self.resolve().ok()?.first()?.deviation(&contender.resolve().ok()?)
    }
}
