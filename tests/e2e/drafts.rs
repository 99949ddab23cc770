//! Nothing that a user typed is gone unless they deleted it.

use serde_json::json;
use tensormark::drafts::MOST_UNEDITED;
use tensormark::link;

use crate::support::{Family, Page, Sandbox, Server, dist};

fn suite(name: &str) -> String {
    format!("name = '{name}'\n[[cases]]\nop = 'relu' # typed\ninputs = [[4]]\n")
}

fn open(family: Family) -> (Page, Server) {
    let server = Server::isolated(dist());
    (Page::open(family, &server.url), server)
}

#[track_caller]
fn expect_text(page: &Page, text: &str) {
    page.press("Text");
    page.wait_until(&format!("document.querySelector('#text')?.value === {}", json!(text)));
}

/// Newest first.
#[track_caller]
fn expect_drafts(page: &Page, names: &[&str]) {
    let listed = "[...document.querySelectorAll('.drafts option')].map((it) => it.text.split(' · ')[0])";
    page.wait_until(&format!("{listed}.join() === {}", json!(names.join(","))));
}

#[track_caller]
fn pick_draft(page: &Page, name: &str) {
    let is_named = format!("(it) => it.text.startsWith({})", json!(format!("{name} · ")));
    let id =
        page.wait_until(&format!("[...document.querySelectorAll('.drafts option')].find({is_named})?.value"));
    page.click(&format!(".drafts option[value={id}]"));
}

fn wait_until_saved(page: &Page) {
    page.wait_until("!Object.keys(localStorage).some((key) => key.includes('draft'))");
}

#[test]
fn two_tabs_on_one_draft_keep_both_texts_with_or_without_locks() {
    for (family, has_locks) in [(Family::Chromium, true), (Family::Firefox, false)] {
        let (page, server) = open(family);
        if !has_locks {
            page.script("LockManager.prototype.request = () => Promise.reject()", &[]);
        }
        page.write_suite(&suite("Mine"));
        wait_until_saved(&page);
        let first = page.window();
        page.open_window(&server.url);
        let second = page.window();
        expect_text(&page, &suite("Mine"));

        let first_text = suite("Mine") + if has_locks { "" } else { "# later" };
        page.switch_to(&first);
        page.write_suite(&first_text);
        wait_until_saved(&page);
        page.switch_to(&second);
        page.write_suite(&(suite("Mine") + "count = 2"));
        page.wait_for_text(".notice", "your edits here go to “Mine (copy)”");
        page.write_suite(&(suite("Mine") + "count = 3"));

        for (window, text) in [(first, first_text), (second, suite("Mine") + "count = 3")] {
            page.switch_to(&window);
            page.reload();
            expect_text(&page, &text);
            expect_drafts(&page, &["Mine (copy)", "Mine"]);
        }
    }
}

#[test]
fn links_presets_and_files_open_beside_the_draft_and_do_not_pile_up() {
    let ((page, server), sandbox) = (open(Family::Chromium), Sandbox::new());
    page.write_suite(&suite("Mine"));
    let first = page.window();
    for name in ["Link 1", "Link 2", "Link 2"] {
        page.open_window(&(server.url.clone() + &link::fragment(&suite(name)).unwrap()));
        page.wait_for_text("h1", name);
    }
    page.reload();
    expect_text(&page, &suite("Link 2"));
    page.switch_to(&first);
    page.reload();
    expect_text(&page, &suite("Mine"));
    expect_drafts(&page, &["Link 2", "Link 1", "Mine"]);

    for (name, text) in [("package.json", r#"{ "name": "app" }"#), ("Cargo.toml", "[package]\nname = 'app'")]
    {
        page.choose_file(".edit-bar input", &sandbox.write(name, text));
        page.wait_for_text(".notice", &format!("{name} could not be opened: it is not a suite or a report"));
        expect_text(&page, &suite("Mine"));
    }
    let files: Vec<_> = (0..MOST_UNEDITED).map(|number| format!("File {number}")).collect();
    for name in files.iter().rev() {
        page.choose_file(".edit-bar input", &sandbox.write(&format!("{name}.toml"), suite(name)));
        page.wait_for_text("h1", name);
    }
    let mut names: Vec<_> = files.iter().map(String::as_str).chain(["Mine"]).collect();
    expect_drafts(&page, &names);

    page.click(".preset option[value='resnet18']");
    page.wait_for_text("h1", "ResNet-18");
    page.write_suite(&suite("Was a preset"));
    page.click(".preset option[value='minilm']");
    page.click(".preset option[value='deepbench']");
    page.reload();
    page.wait_until("document.querySelector('.preset select')?.value === 'deepbench'");
    pick_draft(&page, "Mine");
    expect_text(&page, &suite("Mine"));
    names.insert(0, "Was a preset");
    expect_drafts(&page, &names);
    assert_eq!(page.console_errors(), [""; 0]);
}

#[test]
fn undo_stays_within_a_draft_and_drafts_are_named_and_deleted() {
    let (page, _server) = open(Family::Chromium);
    page.write_suite(&suite("Before"));
    page.click(".preset option[value='resnet18']");
    page.press("Go back");
    expect_text(&page, &suite("Before"));
    page.write_suite(&suite("Newer"));
    page.reload();
    page.write_suite(&suite("Slip"));
    page.type_into("#text", "\u{e009}zz");
    expect_text(&page, &suite("Newer"));
    page.reload();
    expect_text(&page, &suite("Newer"));

    page.script("window.prompt = () => 'Kept'; window.confirm = () => true", &[]);
    page.press("Rename");
    page.press("New");
    expect_text(&page, "");
    page.write_suite(&suite("Scrap"));
    expect_drafts(&page, &["Scrap", "Kept"]);
    page.press("Delete");
    expect_text(&page, &suite("Newer"));
    page.script("dispatchEvent(new Event('focus'))", &[]);
    page.reload();
    expect_drafts(&page, &["Kept"]);
    assert_eq!(page.console_errors(), [""; 0]);
}

#[test]
fn an_edit_outlasts_a_reload_that_the_database_was_too_slow_for() {
    let (page, _server) = open(Family::Chromium);
    page.write_suite(&suite("Saved"));
    wait_until_saved(&page);
    page.script("const open = indexedDB.open.bind(indexedDB); open('slow').onupgradeneeded = (it) => {
        const store = it.target.result.createObjectStore('busy'), spin = () => { store.get(0).onsuccess = spin };
        spin() }; indexedDB.open = () => open('slow')", &[]);
    page.write_suite(&suite("Last key"));
    page.reload();
    expect_text(&page, &suite("Last key"));
    wait_until_saved(&page);
    expect_drafts(&page, &["Last key"]);

    let refuse = "const refuse = () => { throw new DOMException('denied', 'SecurityError') };
        indexedDB.open = Storage.prototype.setItem = refuse";
    page.script(refuse, &[]);
    page.write_suite(&suite("Nowhere"));
    page.wait_for_text(".notice", "did not save your edits");
    page.press("New");
    pick_draft(&page, "Nowhere");
    expect_text(&page, &suite("Nowhere"));
    let may_leave = "return dispatchEvent(new Event('beforeunload', { cancelable: true }))";
    assert_eq!(page.script(may_leave, &[]), false);
}

#[test]
fn the_two_texts_that_version_1_kept_become_drafts() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &format!("{}icon.svg", server.url));
    let keep = "localStorage['tensormark.draft'] = arguments[0]; localStorage['tensormark.replaced-draft'] = arguments[1]";
    page.script(keep, &[suite("Typed").into(), "# broken é\n[[cases".into()]);
    page.goto(&server.url);
    expect_text(&page, &suite("Typed"));
    wait_until_saved(&page);
    page.reload();
    expect_drafts(&page, &["Typed", "Untitled suite"]);
    pick_draft(&page, "Untitled suite");
    expect_text(&page, "# broken é\n[[cases");
}
