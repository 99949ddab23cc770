//! A browser under WebDriver. Elements are named by CSS selectors, and waited for.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use serde_json::{Value, json};
use tempfile::TempDir;
use tensormark::cli::webdriver::{self, Session};

use super::{Family, Running, poll, wait_for};

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// chromedriver or geckodriver, on a free port.
pub struct Driver {
    pub url: String,
    _running: Running,
    /// A driver that is ended leaves its browser's profile behind.
    _scratch: TempDir,
}

impl Driver {
    pub fn start(family: Family) -> Self {
        let (program, args, before_port) = match family {
            Family::Chromium => ("chromedriver", &["--port=0"][..], "successfully on port "),
            Family::Firefox => {
                ("geckodriver", &["--port=0", "--websocket-port=0"][..], "Listening on 127.0.0.1:")
            }
        };
        let scratch = TempDir::new().unwrap();
        let mut running = Running::start(Command::new(program).args(args).env("TMPDIR", scratch.path()));
        let url = format!("http://127.0.0.1:{}", running.port_after(before_port));
        Self { url, _running: running, _scratch: scratch }
    }
}

pub struct Page {
    /// For any command that has no method here.
    pub session: Session,
    _driver: Driver,
    downloads: TempDir,
}

impl Page {
    /// A new browser with a new profile, showing `url`.
    pub fn open(family: Family, url: &str) -> Self {
        let (driver, downloads) = (Driver::start(family), TempDir::new().unwrap());
        let mut capabilities = webdriver::headless(Some(family), None);
        if tensormark::cli::is_root() {
            webdriver::turn_sandbox_off(&mut capabilities);
        }
        capabilities["timeouts"] = json!({ "script": 180_000 });
        match family {
            Family::Chromium => {
                capabilities["goog:loggingPrefs"] = json!({ "browser": "ALL" });
                capabilities["goog:chromeOptions"]["prefs"] = json!({
                    "download.default_directory": downloads.path(),
                    "profile.default_content_setting_values.automatic_downloads": 1,
                });
            }
            Family::Firefox => {
                capabilities["moz:firefoxOptions"]["prefs"] =
                    json!({ "browser.download.dir": downloads.path(), "browser.download.folderList": 2 });
            }
        }
        let page =
            Self { session: Session::new(&driver.url, capabilities).unwrap(), _driver: driver, downloads };
        page.resize(1280, 900);
        page.goto(url);
        page
    }

    pub fn goto(&self, url: &str) {
        self.session.goto(url).unwrap();
    }

    pub fn reload(&self) {
        self.session.post("refresh", json!({})).unwrap();
    }

    /// The handle of the window that commands go to.
    pub fn window(&self) -> Value {
        self.session.get("window").unwrap()
    }

    pub fn switch_to(&self, window: &Value) {
        self.session.post("window", json!({ "handle": window })).unwrap();
    }

    /// Another window of the same profile, which commands then go to. Unlike a tab, it hides no other.
    pub fn open_window(&self, url: &str) {
        self.switch_to(&self.session.post("window/new", json!({ "type": "window" })).unwrap()["handle"]);
        self.goto(url);
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.session.post("window/rect", json!({ "width": width, "height": height })).unwrap();
    }

    /// Runs a function body, which sees `arguments`. A promise that it returns is awaited.
    #[track_caller]
    pub fn script(&self, body: &str, arguments: &[Value]) -> Value {
        self.session.post("execute/sync", json!({ "script": body, "args": arguments })).unwrap()
    }

    /// Waits until a JavaScript expression is truthy, through any reloads, and returns it.
    #[track_caller]
    pub fn wait_until(&self, expression: &str) -> Value {
        let request = json!({ "script": format!("return ({expression}) || null"), "args": [] });
        self.wait(expression, || {
            self.session.post("execute/sync", request.clone()).ok().filter(|it| !it.is_null())
        })
    }

    #[track_caller]
    pub fn wait_for_text(&self, css: &str, text: &str) {
        let (css, text) = (json!(css), json!(text));
        self.wait_until(&format!(
            "[...document.querySelectorAll({css})].some((it) => it.innerText.includes({text}))"
        ));
    }

    /// How many elements match right now.
    pub fn count(&self, css: &str) -> u64 {
        self.script("return document.querySelectorAll(arguments[0]).length", &[css.into()]).as_u64().unwrap()
    }

    /// The path of the first match, for [`Session::post`] and [`Session::get`].
    #[track_caller]
    pub fn find(&self, css: &str) -> String {
        let query = json!({ "using": "css selector", "value": css });
        let found = self.wait(css, || self.session.post("element", query.clone()).ok());
        format!("element/{}", found[ELEMENT].as_str().unwrap())
    }

    #[track_caller]
    pub fn text(&self, css: &str) -> String {
        self.session.get(&format!("{}/text", self.find(css))).unwrap().as_str().unwrap().into()
    }

    #[track_caller]
    pub fn click(&self, css: &str) {
        self.session.post(&format!("{}/click", self.find(css)), json!({})).unwrap();
    }

    /// Presses keys, after whatever the element holds.
    #[track_caller]
    pub fn type_into(&self, css: &str, text: &str) {
        self.session.post(&format!("{}/value", self.find(css)), json!({ "text": text })).unwrap();
    }

    /// Replaces a field's contents in one step, as pasting does.
    #[track_caller]
    pub fn fill(&self, css: &str, text: &str) {
        self.find(css);
        let body = "const field = document.querySelector(arguments[0]); field.value = arguments[1];
            for (const kind of ['input', 'change']) field.dispatchEvent(new Event(kind, { bubbles: true }));";
        self.script(body, &[css.into(), text.into()]);
    }

    #[track_caller]
    pub fn choose_file(&self, css: &str, file: &Path) {
        self.type_into(css, file.to_str().unwrap());
    }

    /// Waits for a finished download whose name ends this way.
    #[track_caller]
    pub fn download(&self, ending: &str) -> PathBuf {
        wait_for(ending, || {
            let mut files = fs::read_dir(&self.downloads).unwrap().map(|entry| entry.unwrap().path());
            files.find(|file| {
                file.to_str().unwrap().ends_with(ending) && file.metadata().is_ok_and(|it| it.len() > 0)
            })
        })
    }

    pub fn screenshot(&self, file: &Path) {
        let png = self.session.get("screenshot").unwrap();
        fs::write(file, base64::engine::general_purpose::STANDARD.decode(png.as_str().unwrap()).unwrap())
            .unwrap();
    }

    /// The console's errors since the last call. Chromium only.
    pub fn console_errors(&self) -> Vec<String> {
        let log = self.session.post("se/log", json!({ "type": "browser" })).unwrap();
        let errors = log.as_array().unwrap().iter().filter(|entry| entry["level"] == "SEVERE");
        errors.map(|entry| entry["message"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    fn wait<T>(&self, what: &str, ask: impl FnMut() -> Option<T>) -> T {
        let Some(answer) = poll(ask) else {
            let shown = self.script("return document.body.innerText", &[]);
            panic!("gave up waiting for {what}. The page shows:\n{}", shown.as_str().unwrap())
        };
        answer
    }
}
