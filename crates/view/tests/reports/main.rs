//! Reports of scripted runs, in words and as exports.

mod answers;
mod candle_graph_oracle;
mod exports;
mod robustness;
mod totals;
