//! The engines' own formats for the quantized weights of a linear or a matmul.

use crate::keyword::keywords;

keywords! {
    pub enum WeightFormat {
        Q4_0 = "q4_0",
        Q4_1 = "q4_1",
        Q5_0 = "q5_0",
        Q5_1 = "q5_1",
        Q8_0 = "q8_0",
        Q8_1 = "q8_1",
        Q2K = "q2k",
        Q3K = "q3k",
        Q4K = "q4k",
        Q5K = "q5k",
        Q6K = "q6k",
        Q8K = "q8k",
        Q8S = "q8s",
        Q8F = "q8f",
        Q4S = "q4s",
        Q4F = "q4f",
        Q2S = "q2s",
        Q2F = "q2f",
        Q8SBlock32 = "q8s_block32",
        Q8FBlock32 = "q8f_block32",
        Q4SBlock32 = "q4s_block32",
        Q4FBlock32 = "q4f_block32",
        Q2SBlock32 = "q2s_block32",
        Q2FBlock32 = "q2f_block32",
    }
}

impl WeightFormat {
    /// The width of one code.
    pub fn bits(self) -> u32 {
        u32::from(self.name().as_bytes()[1] - b'0')
    }

    /// How many values along k form one block. `None`: one scale for the whole tensor.
    pub fn block(self) -> Option<usize> {
        match self {
            Self::Q2K | Self::Q3K | Self::Q4K | Self::Q5K | Self::Q6K | Self::Q8K => Some(256),
            Self::Q8S | Self::Q8F | Self::Q4S | Self::Q4F | Self::Q2S | Self::Q2F => None,
            _ => Some(32),
        }
    }

    /// candle's formats. The others are burn's.
    pub fn is_ggml(self) -> bool {
        self <= Self::Q8K
    }
}
