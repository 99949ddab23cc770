//! A report laid out for a terminal of a given width.

use comfy_table::{CellAlignment, ContentArrangement, Row, Table, TableComponent, presets};
use tensormark_report::Report;
use tensormark_report::RunState;
use tensormark_report::stats::Verdict;
use tensormark_view::calibrate::Calibration;
use tensormark_view::table::{Column, TextTable, remarks};
use tensormark_view::words;

use super::gate::Ruling;
use super::terminal::plain;

/// In the order in which a narrow terminal loses them. The verdict repeats the ratio.
const SPARE_COLUMNS: [Column; 7] = [
    Column::Mad,
    Column::Ratio,
    Column::P95,
    Column::StoredBytes,
    Column::MaxError,
    Column::Gflops,
    Column::Snr,
];
const GAP: u16 = 2;

pub fn report(report: &Report, width: usize) -> String {
    let answer = [words::answer(report)]
        .into_iter()
        .chain(words::tally_line(report.view()))
        .chain(words::notes(report));
    let mut blocks = vec![paragraphs(answer, width)];
    if !report.cases.is_empty() {
        blocks.extend([results(report, width), bullets(remarks(report), width)]);
    }
    if report.shows_totals() {
        blocks.push(table(&TextTable::of_totals(report.view()), width));
        blocks.push(paragraphs(
            [words::TOTALS_CAPTION.into()].into_iter().chain(report.suite.description.clone()),
            width,
        ));
    }
    blocks.push(bullets(words::left_out(report).iter().map(|part| format!("Left out: {part}")), width));
    if !report.stability.is_empty() {
        blocks.push(table(&TextTable::of_stability(report), width));
    }
    let own_builds = report.environment.modules.iter();
    let own_builds =
        own_builds.filter_map(|it| Some(format!("{} is from {}", it.name, it.info.source.as_ref()?)));
    blocks.extend([bullets(own_builds, width), warnings(report, width), summary(report)]);
    page(blocks)
}

fn summary(report: &Report) -> String {
    let rows = words::counted(report.rows().count() + report.stability.len(), "row");
    let seconds = words::significant(report.elapsed_s, 2);
    if report.answers_only {
        return format!("{rows} in {seconds} s.");
    }
    let verdicts = || report.rows().filter(|row| !row.is_baseline()).map(|row| row.result().verdict);
    let undecided = verdicts().filter(|&verdict| verdict == Some(Verdict::Undecided)).count();
    let not_compared = match verdicts().filter(Option::is_none).count() {
        0 => String::new(),
        count => format!("; {count} not compared"),
    };
    format!("{rows} in {seconds} s; {undecided} undecided{not_compared}.")
}

/// Why a run did not pass. Empty if it did.
pub fn ruling(ruling: &Ruling, width: usize) -> String {
    const FAILURES_SHOWN: usize = 10;
    match ruling {
        Ruling::Passed => String::new(),
        Ruling::Unproven(why) => paragraphs([why.clone()], width),
        Ruling::Failed(failures) => {
            let first = bullets(failures.iter().take(FAILURES_SHOWN).cloned(), width);
            let more = if failures.len() > FAILURES_SHOWN { ", among them" } else { "" };
            format!("Failed on {}{more}:\n{first}", words::counted(failures.len(), "row"))
        }
    }
}

/// One that was cut short has found nothing, and so has no table and no advice.
pub fn calibration(report: &Report, width: usize) -> String {
    let details = match Calibration::if_finished(report) {
        Some(found) => vec![table(&found.table(), width), warnings(report, width)],
        None if report.state() == RunState::Stopped => vec![warnings(report, width)],
        None => Vec::new(),
    };
    page([paragraphs([words::answer(report)], width)].into_iter().chain(details))
}

/// Joins the blocks that are not empty.
pub fn page(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

pub fn warnings(report: &Report, width: usize) -> String {
    paragraphs(report.warnings.iter().map(|warning| format!("Warning: {}", warning.message)), width)
}

pub fn paragraphs(texts: impl IntoIterator<Item = String>, width: usize) -> String {
    let wrapped = texts.into_iter().map(|text| textwrap::fill(&plain(&text), wrapping(width)));
    wrapped.collect::<Vec<_>>().join("\n")
}

pub fn bullets(texts: impl IntoIterator<Item = String>, width: usize) -> String {
    let options = wrapping(width).initial_indent("- ").subsequent_indent("  ");
    texts.into_iter().map(|text| textwrap::fill(&plain(&text), &options)).collect::<Vec<_>>().join("\n")
}

/// Names such as `burn-flex` stay in one piece.
fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// Long cells wrap.
pub fn table(text: &TextTable, width: usize) -> String {
    grid(text, width).trim_fmt()
}

/// Each case's name takes a line of its own, which leaves the width to the figures.
fn results(report: &Report, width: usize) -> String {
    let (mut text, mut columns) = (TextTable::of_results(report), tensormark_view::table::columns(report));
    let mut remove = |text: &mut TextTable, column: Column| {
        let Some(index) = columns.iter().position(|&shown| shown == column) else { return };
        columns.remove(index);
        text.headers.remove(index);
        text.rows.iter_mut().for_each(|row| drop(row.remove(index)));
    };
    remove(&mut text, Column::Case);
    let width_left = width - usize::from(GAP);
    for spare in SPARE_COLUMNS {
        let contents = grid(&text, width).column_max_content_widths();
        if contents.iter().map(|&content| usize::from(content) + usize::from(GAP)).sum::<usize>() <= width {
            break;
        }
        remove(&mut text, spare);
    }

    let mut grid = grid(&text, width_left);
    grid.row_iter_mut().for_each(|row| _ = row.max_height(1));
    let mut lines = grid.lines().map(|line| format!("  {}", line.trim_end()));
    let mut shown: Vec<_> = lines.by_ref().take(2).collect();
    for case in &report.cases {
        let times = (case.count() > 1).then(|| format!(" ({} times)", case.count()));
        shown.push(paragraphs([case.name.clone() + &times.unwrap_or_default()], width));
        shown.extend(lines.by_ref().take(case.results.len()));
    }
    shown.join("\n")
}

fn grid(text: &TextTable, width: usize) -> Table {
    let mut header = Row::from(text.headers.iter().map(|(name, _)| plain(name)));
    header.max_height(1);
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_style(TableComponent::HeaderLines, '─')
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width as u16)
        .set_header(header)
        .add_rows(text.rows.iter().map(|row| row.iter().map(|cell| plain(cell))));
    for (index, (column, &(_, right))) in table.column_iter_mut().zip(&text.headers).enumerate() {
        column.set_padding((if index == 0 { 0 } else { GAP }, 0));
        column.set_cell_alignment(if right { CellAlignment::Right } else { CellAlignment::Left });
    }
    table
}
