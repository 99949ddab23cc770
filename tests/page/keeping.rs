use tensormark::history::{Summary, Throttle};
use tensormark::opened::Opened;
use tensormark_report::{Report, Status};

const REPORT: &str = include_str!("../fixtures/report-format-1.json");

#[test]
fn a_format_1_report_opens() {
    let Ok(Opened::Report(report)) = Opened::read("old.JSON", REPORT.into()) else { panic!("not a report") };
    assert_eq!(report.contenders(), ["burn-ndarray", "burn-flex", "candle"]);
    assert_eq!(report.cases[0].results[1].status, Status::Ok);
    assert_eq!(report.cases[1].results[2].status, Status::Unsupported);
}

#[test]
fn files_are_told_apart_by_their_keys() {
    let comparison =
        serde_json::to_vec(&Report::parse(REPORT).unwrap().cases[0].results[1].comparison).unwrap();
    assert!(matches!(Opened::read("a.json", comparison), Ok(Opened::Comparison(_))));
    assert!(matches!(Opened::read("a.json", r#"{"cases": []}"#.into()), Ok(Opened::Suite(_))));
    assert!(Opened::read("a.json", REPORT[..500].into()).unwrap_err().position.is_some());
    assert!(Opened::check("mine.js", 10).is_err());
    assert!(Opened::check("a.toml", 1 << 30).unwrap_err().contains("16 MiB"));
}

#[test]
fn whole_copies_do_not_grow_in_number_with_the_suite() {
    for cases in [100, 5_000] {
        let mut throttle = Throttle::every(cases);
        assert_eq!((0..cases).filter(|_| throttle.is_due(10)).count(), 10);
    }
}

#[test]
fn a_file_name_keeps_only_letters_and_digits() {
    let report = Report { started_at: "2026-01-02T03:04:05Z".into(), ..Report::parse(REPORT).unwrap() };
    assert_eq!(
        Summary::of(&report, "id".into(), "../Größe <1>".into()).file_stem(),
        "größe-1-2026-01-02-03-04"
    );
}

#[test]
fn a_file_of_another_program_is_not_a_suite() {
    let foreign = [
        ("package.json", r#"{ "name": "app", "description": "", "format": "esm" }"#),
        ("list.json", "[1, 2]"),
        ("Cargo.toml", "[package]\nname = 'app'\n[[bench]]\nname = 'cases'"),
        ("broken.toml", "[package"),
        ("empty.toml", ""),
    ];
    for (name, text) in foreign {
        let problem = Opened::read(name, text.into()).unwrap_err();
        assert!(problem.message.contains("not a suite or a report"), "{name}: {problem}");
    }
    for text in ["[[cases]]\nop = ", "[[case]]\nop = 'relu'", "[stability]"] {
        assert!(matches!(Opened::read("a.toml", text.into()), Ok(Opened::Suite(_))), "{text}");
    }
}
