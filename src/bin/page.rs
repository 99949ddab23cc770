//! The page's first screen: the shell and the editor. The rest is in the runner.

fn main() {
    leptos::mount::mount_to_body(tensormark::ui::shell);
}
