//! The page: the workbench, or the job that the CLI opened it for.

use tensormark::{browser, ui};

fn main() {
    match browser::remote::serve_job() {
        true => ui::end_loading(),
        false => ui::start(),
    }
}
