//! CSV: one line per result, then one per stability run, with unrounded numbers.

use tensormark_report::{Report, Row, StabilityResult};

use crate::table::Column;
use crate::words;

type Field<T> = (&'static str, fn(T) -> String);

/// A report of answers only goes without these columns.
const OF_SPEED: [&str; 12] = [
    "verdict",
    "fastest",
    "median_ns",
    "p95_ns",
    "mad_ns",
    "ratio",
    "ratio_lower",
    "ratio_upper",
    "replicates",
    "first_call_ns",
    "gflop_per_s",
    "gb_per_s",
];

fn result_fields<'a>() -> [Field<Row<'a>>; 21] {
    [
        ("case", |row| text(&row.case.name)),
        ("contender", |row| text(&row.result().contender)),
        ("status", |row| row.result().status.name().replace(' ', "_")),
        ("verdict", |row| row.result().verdict.map(|verdict| verdict.name().into()).unwrap_or_default()),
        ("fastest", |row| row.is_winner().to_string()),
        ("count", |row| row.case.count().to_string()),
        ("median_ns", |row| number(Column::Median.value(row))),
        ("p95_ns", |row| number(Column::P95.value(row))),
        ("mad_ns", |row| number(Column::Mad.value(row))),
        ("ratio", |row| number(Column::Ratio.value(row))),
        ("ratio_lower", |row| number(row.result().ratio.map(|ratio| ratio.lower))),
        ("ratio_upper", |row| number(row.result().ratio.map(|ratio| ratio.upper))),
        ("replicates", |row| row.result().samples_ns.len().to_string()),
        ("first_call_ns", |row| number(row.result().first_call_ns)),
        ("gflop_per_s", |row| number(Column::Gflops.value(row))),
        ("gb_per_s", |row| number(Column::Gbps.value(row))),
        ("max_abs_error", |row| number(Column::MaxError.value(row))),
        ("snr_db", |row| number(Column::Snr.value(row))),
        ("stored_bytes", |row| number(Column::StoredBytes.value(row))),
        ("peak_bytes", |row| number(Column::PeakBytes.value(row))),
        ("message", |row| text(&words::remarks(row).join("; "))),
    ]
}

fn stability_fields<'a>() -> [Field<&'a StabilityResult>; 9] {
    [
        ("contender", |trial| text(&trial.contender)),
        ("status", |trial| trial.status.name().replace(' ', "_")),
        ("message", |trial| text(trial.error_message.as_deref().unwrap_or_default())),
        ("scenario", |trial| trial.scenario.to_string()),
        ("optimizer", |trial| text(&trial.optimizer)),
        ("passed", |trial| trial.passed.to_string()),
        ("final_loss", |trial| number(trial.final_loss.map(|loss| loss.0))),
        ("max_param_magnitude", |trial| number(trial.max_param_magnitude.map(|norm| norm.0))),
        ("nan_count", |trial| trial.nan_count.to_string()),
    ]
}

pub(super) fn write(report: &Report) -> Result<Vec<u8>, csv::Error> {
    let (results, trials) = (result_fields(), stability_fields());
    let mut header = results.map(|(name, _)| name).to_vec();
    header.retain(|name| !(report.answers_only && OF_SPEED.contains(name)));
    if !report.stability.is_empty() {
        let added: Vec<_> =
            trials.iter().map(|&(name, _)| name).filter(|name| !header.contains(name)).collect();
        header.extend(added);
    }
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    writer.write_record(&header)?;
    for row in report.rows() {
        writer.write_record(record(&header, &results, row))?;
    }
    for trial in &report.stability {
        writer.write_record(record(&header, &trials, trial))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(bytes)
}

fn record<T: Copy>(header: &[&str], fields: &[Field<T>], item: T) -> Vec<String> {
    let cell = |column| fields.iter().find(|(name, _)| name == column).map(|(_, field)| field(item));
    header.iter().map(|column| cell(column).unwrap_or_default()).collect()
}

/// A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.
fn text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.into() }
}

fn number(value: Option<f64>) -> String {
    match value {
        None => String::new(),
        Some(value) if value.is_finite() => value.to_string(),
        Some(value) => text(&value.to_string().to_lowercase()),
    }
}
