//! The report, each comparison, and the candle-graph bundles that the comparisons name.

use std::collections::HashSet;
use std::io::{Cursor, Write};

use tensormark_report::bundle::Bundle;
use tensormark_report::{Merging, Report};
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
    let (rule, mut written) = (report.rule(), HashSet::new());
    for (case, row) in report.cases.iter().enumerate() {
        for (contender, result) in row.results.iter().enumerate() {
            if let Some(comparison) = &result.comparison {
                add(format!("comparisons/case-{case:04}-contender-{contender:02}.json"), &json(comparison))?;
            }
            // The baseline is paired with itself only where it has no rival.
            let merging = Merging::of(row, 0, contender, &rule);
            let sides = [0, contender].into_iter().filter(|_| contender > 0 || row.results.len() == 1);
            let bundles = sides.flat_map(|side| Bundle::series(report, case, side, merging));
            for bundle in bundles.filter(|bundle| written.insert(bundle.run_id.clone())) {
                for (file, text) in bundle.files() {
                    add(format!("bundles/{}/{file}", bundle.run_id), text.as_bytes())?;
                }
            }
        }
    }
    Ok(zip.finish()?.into_inner())
}
