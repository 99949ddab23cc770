//! The page: the CLI's hands if the CLI opened it, and otherwise the workbench.

fn main() {
    if !tensormark::browser::remote::serve_job() {
        leptos::mount::mount_to_body(tensormark::ui::shell);
    }
}
