//! The values of `keep_outputs`. They stay out of a row while it changes, since each change is copied and saved.

use tensormark_report::CaseReport;
use tensormark_suite::Number;

pub(super) struct KeptOutputs {
    reference: Option<Vec<Number>>,
    of_contenders: Vec<Option<Vec<Number>>>,
}

impl KeptOutputs {
    pub fn take(row: &mut CaseReport) -> Self {
        let of_contenders = row.results.iter_mut().map(|result| result.output.take()).collect();
        Self { reference: row.reference.take(), of_contenders }
    }

    pub fn put_back(self, row: &mut CaseReport) {
        row.reference = self.reference;
        for (result, output) in row.results.iter_mut().zip(self.of_contenders) {
            result.output = output;
        }
    }
}
