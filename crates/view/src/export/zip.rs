//! The report, each comparison, and the candle-graph bundles that the comparisons name.

use std::io::{Cursor, Write};

use tensormark_report::Report;
use tensormark_report::bundle::Bundle;
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use super::json;

pub(super) fn write(report: &Report) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: String, bytes: &[u8]| -> ZipResult<()> {
        zip.start_file(path, SimpleFileOptions::default())?;
        Ok(zip.write_all(bytes)?)
    };
    add("report.json".into(), &json(report))?;
    for (case, row) in report.cases.iter().enumerate() {
        for (contender, result) in row.results.iter().enumerate() {
            if let Some(comparison) = &result.comparison {
                add(format!("comparisons/case-{case:04}-contender-{contender:02}.json"), &json(comparison))?;
            }
            let users = if contender == 0 { &row.results[..] } else { std::slice::from_ref(result) };
            let named =
                users.iter().flat_map(|user| &user.comparison).map(|it| it.inputs.baseline.len()).max();
            for bundle in Bundle::series(report, case, contender).take(named.unwrap_or(usize::MAX)) {
                for (file, text) in bundle.files() {
                    add(format!("bundles/{}/{file}", bundle.run_id), text.as_bytes())?;
                }
            }
        }
    }
    Ok(zip.finish()?.into_inner())
}
