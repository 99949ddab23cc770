//! Editing in the form, key by key, loses nothing of the text.

use crate::support::{Family, Page, Server, dist};
use crate::workbench::field;

const BACKSPACE: &str = "\u{e003}";
const UP: &str = "\u{e013}";
const DOWN: &str = "\u{e015}";

const SUITE: &str = r#"# Mine
[[cases]]
name = "a" # the first layer
op = "conv2d"
inputs = [
  [1, 4, 8, 8], # an image
  [4, 2, 3, 3], # its filters
]
# above
stride = 2 # beside
groups = 2
"#;

/// Leaves the form in view.
fn text_of(page: &Page) -> String {
    page.press("Text");
    let text = page.wait_until("document.querySelector('#text')?.value");
    page.press("Form");
    text.as_str().unwrap().into()
}

#[test]
fn the_form_keeps_comments_options_and_what_it_cannot_read() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    page.write_suite(SUITE);
    page.press("Form");
    page.click(&field("cases[0]"));

    page.type_into(&field("cases[0].op"), &UP.repeat(2));
    page.wait_until("!document.getElementById('cases[0].stride')");
    page.type_into(&field("cases[0].op"), &DOWN.repeat(2));
    assert_eq!(text_of(&page), SUITE);

    page.type_into(&field("cases[0].stride"), &format!("{BACKSPACE}3"));
    page.type_into(&field("cases[0].name"), &format!("{BACKSPACE}stem"));
    page.press("Add bias");
    page.type_into(&field("cases[0].inputs[2].shape"), "4");
    let edited = SUITE.replace("stride = 2", "stride = 3").replace(r#""a""#, r#""stem""#);
    assert_eq!(text_of(&page), edited.replace("filters\n", "filters\n  [4],\n"));

    page.write_suite(&SUITE.replace("[[cases]]", "[cases]"));
    page.press("Form");
    page.press("Add a case");
    let text = text_of(&page);
    assert!(text.starts_with(SUITE) && text.contains("matmul"), "{text}");
    assert_eq!(page.console_errors(), [""; 0]);
}
