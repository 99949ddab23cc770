//! Reports of scripted runs, in words and as exports.

mod answers;
mod answers_only;
mod candle_graph_oracle;
mod exports;
mod method;
mod robustness;
mod totals;
