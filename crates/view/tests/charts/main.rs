//! What the results page shows, without a browser.

mod drawing;
mod listing;
mod meaning;
mod reports;
mod robustness;
mod side_by_side;
