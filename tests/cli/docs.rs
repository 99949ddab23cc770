//! The docs' examples.

use std::fs;

use tensormark_suite::{Format, Suite};

#[test]
fn every_suite_in_the_docs_is_valid() {
    let pages =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap().map(|it| it.unwrap().path());
    let mut examples = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        for block in
            fs::read_to_string(&page).unwrap().split("```").filter_map(|it| it.strip_prefix("toml\n"))
        {
            // Some examples show only contenders.
            let case = "\n[[cases]]\nop = 'relu'\ninputs = [[1]]";
            let suite = Suite::parse(&format!("{block}{case}"), Format::Toml).map_err(Into::into);
            suite.and_then(|suite| suite.plan()).unwrap_or_else(|problems| panic!("{page:?}: {problems}"));
            examples += 1;
        }
    }
    assert!(examples >= 7);
}
