//! Opening a saved report.

use serde::Deserialize;
use tensormark_suite::{Format, Problem, limits};

use crate::migrate::migrate;
use crate::{Changes, FORMAT, LiveReport, METHOD, Report};

impl Report {
    /// Of any format. The result has ended, has one result per contender in every case, and concludes
    /// nothing that its rows do not support.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        LiveReport::restore(text, &Changes::default()).map(LiveReport::abandon)
    }
}

impl LiveReport {
    /// A report that was saved whole, with the changes that were saved after it.
    pub fn restore(snapshot: &str, later: &Changes) -> Result<Self, Problem> {
        let mut report = read(snapshot)?;
        later.apply_to(&mut report)?;
        report.check_layout()?;
        migrate(&mut report);
        report.check_conclusions()?;
        Ok(Self(report))
    }
}

/// Each format only adds keys to the one before, so today's types read them all.
fn read(text: &str) -> Result<Report, Problem> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
        #[serde(default)]
        method: u32,
    }

    if text.len() > limits::REPORT_FILE_BYTES {
        let most = limits::REPORT_FILE_BYTES >> 20;
        return Err(Problem::new("", format!("the report is over the limit of {most} MiB")));
    }
    let read = Format::read_json::<Report>(text);
    let (format, method) = match &read {
        Ok(report) => (report.format, report.method),
        Err(_) => Format::read_json::<Versioned>(text).map_or((FORMAT, METHOD), |it| (it.format, it.method)),
    };
    let unknown = |key: &str, latest, found| {
        Problem::new(key, format!("this version opens {key}s 1 to {latest}, not {found}; update tensormark"))
    };
    if !(1..=FORMAT).contains(&format) {
        return Err(unknown("format", FORMAT, format));
    }
    if method > METHOD {
        return Err(unknown("method", METHOD, method));
    }
    match read? {
        _ if format > 1 && method == 0 => Err(Problem::new("method", "is missing")),
        report => Ok(report),
    }
}
