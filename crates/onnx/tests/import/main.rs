//! Imports small generated graphs, and compares the suites with ones written by hand.

mod files;
mod layers;
mod left_out;
mod minilm;
mod model;
mod patterns;
mod shapes;
