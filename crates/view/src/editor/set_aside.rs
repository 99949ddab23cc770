//! What the form has taken out of the text and may have to put back, in its old place.

use std::collections::BTreeSet;

use toml_edit::Item;

use super::{Table, document, path};
use tensormark_suite::OpKind;

#[derive(Clone, Debug, Default)]
pub struct SetAside {
    /// The keys whose fields were emptied.
    pub erased: BTreeSet<String>,
    /// The cases whose operation was changed. They show only the options and inputs that it takes.
    pub refitted: BTreeSet<String>,
}

impl SetAside {
    pub fn is_empty(&self) -> bool {
        self.erased.is_empty() && self.refitted.is_empty()
    }

    pub fn take_out_of(&self, root: &mut Item) {
        for place in &self.erased {
            document::remove(root, place);
        }
        for case in &self.refitted {
            fit_case(root, case);
        }
    }

    /// Follows the items of a list to their new indexes.
    pub fn renumber(&mut self, list: &str, new_index: impl Fn(usize) -> usize) {
        for places in [&mut self.erased, &mut self.refitted] {
            let moved = |place: &String| match path::index_in(place, list) {
                Some(old) => place.replacen(&path::item(list, old), &path::item(list, new_index(old)), 1),
                None => place.clone(),
            };
            *places = places.iter().map(moved).collect();
        }
    }

    pub fn forget(&mut self, removed: &str) {
        for places in [&mut self.erased, &mut self.refitted] {
            places.retain(|place| !path::is_within(place, removed));
        }
    }
}

fn fit_case(root: &mut Item, case: &str) -> Option<()> {
    let op = OpKind::from_name(document::get(root, &path::join(case, "op"))?.as_str()?)?;
    for field in Table::Case.fields().iter().filter(|field| !field.applies_to(Some(op))) {
        document::remove(root, &path::join(case, field.key));
    }
    let signature = op.signature();
    fit_inputs(root, &path::join(case, "inputs"), signature.required, signature.inputs.len())
}

/// Adds empty inputs, or drops the last ones. Leaves alone what is not a list.
pub fn fit_inputs(root: &mut Item, inputs: &str, least: usize, most: usize) -> Option<()> {
    let count = document::get(root, inputs).map_or(Some(0), document::len)?;
    (most..count).rev().try_for_each(|index| document::remove(root, &path::item(inputs, index)))?;
    (count..least).try_for_each(|index| document::insert(root, inputs, index, "".into()))
}
