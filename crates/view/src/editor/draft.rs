//! The suite being edited, valid or not.

use std::sync::LazyLock;

use tensormark_suite::{Engine, Format, OpKind, Plan, Problem, StabilityTestConfig, Suite};
use toml_edit::{DocumentMut, Item};

use super::control::shown;
use super::{Control, Table, document, path};

/// Lists that have items even when the text leaves them out. They are written out once edited.
const IMPLIED_LISTS: [&str; 2] = ["contenders", "stability.optimizers"];

static IMPLIED: LazyLock<DocumentMut> = LazyLock::new(|| {
    let contenders = Engine::BUILT_IN.map(Into::into).into();
    let suite = Suite { contenders, stability: Some(StabilityTestConfig::default()), ..Suite::default() };
    suite.to_text(Format::Toml).parse().expect("a suite is written as TOML")
});

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    Type {
        path: String,
        control: Control,
        text: String,
    },
    /// `template` is a TOML value, to be put at this key or this place in a list.
    Add {
        path: String,
        template: &'static str,
    },
    Remove(String),
    Duplicate(String),
    MoveFirst(String),
}

#[derive(Debug)]
pub struct Draft {
    text: String,
    /// None while the text is too broken to show as a form.
    document: Option<DocumentMut>,
    plan: Result<Plan, Vec<Problem>>,
}

impl Draft {
    /// From TOML or JSON. The form's first edit turns JSON into TOML.
    pub fn new(text: String) -> Self {
        let format = Format::of_text(&text);
        let document = match format {
            _ if Suite::check_bulk(&text, format).is_err() => None,
            Format::Toml => text.parse().ok(),
            Format::Json => {
                Suite::parse(&text, format).ok().and_then(|suite| suite.to_text(Format::Toml).parse().ok())
            }
        };
        let plan = Plan::parse(&text, format).map_err(|problems| problems.0);
        Self { text, document, plan }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref().ok()
    }

    pub fn problems(&self) -> &[Problem] {
        self.plan.as_ref().err().map_or(&[], Vec::as_slice)
    }

    pub fn has_form(&self) -> bool {
        self.document.is_some()
    }

    pub fn has(&self, place: &str) -> bool {
        self.get(place).is_some()
    }

    /// What the field at this place shows. Empty if the key is left out.
    pub fn value(&self, place: &str) -> String {
        self.get(place)
            .and_then(|item| item.clone().into_value().ok())
            .as_ref()
            .map(shown)
            .unwrap_or_default()
    }

    pub fn count(&self, list: &str) -> usize {
        self.get(list).map_or(0, document::len)
    }

    pub(super) fn op(&self, case: &str) -> Option<OpKind> {
        OpKind::from_name(&self.value(&path::join(case, "op")))
    }

    pub(super) fn get(&self, place: &str) -> Option<&Item> {
        let root = if self.implied_list(place).is_some() { &IMPLIED } else { self.document.as_ref()? };
        document::get(root.as_item(), place)
    }

    fn implied_list(&self, place: &str) -> Option<&'static str> {
        let root = self.document.as_ref()?.as_item();
        IMPLIED_LISTS
            .into_iter()
            .find(|list| path::is_within(place, list) && document::get(root, list).is_none())
    }

    /// The text after this edit. None if the place is not there to edit.
    pub fn edited(&self, edit: &Edit) -> Option<String> {
        let mut edited = self.document.clone()?;
        let root = edited.as_item_mut();
        let (Edit::Type { path: place, .. }
        | Edit::Add { path: place, .. }
        | Edit::Remove(place)
        | Edit::Duplicate(place)
        | Edit::MoveFirst(place)) = edit;
        if let Some(list) = self.implied_list(place) {
            for index in 0..self.count(list) {
                document::insert(root, list, index, self.get(&path::item(list, index))?.clone())?;
            }
        }
        let (parent, step) = path::split(place);
        match edit {
            Edit::Type { control, text, .. } => {
                document::set(root, place, control.stored(text).map(Item::Value))?;
                if let Some(op) = OpKind::from_name(text).filter(|_| step == "op") {
                    self.fit_case(root, parent, op)?;
                }
            }
            Edit::Add { template, .. } => add(root, place, document::template(template))?,
            Edit::Remove(_) => drop(document::remove(root, place)?),
            Edit::Duplicate(_) => {
                let mut copy = self.get(place)?.clone();
                // Given names must be unique.
                copy.as_table_like_mut()?.remove("name");
                document::insert(root, parent, step.parse::<usize>().ok()? + 1, copy)?;
            }
            Edit::MoveFirst(_) => {
                let moved = document::remove(root, place)?;
                document::insert(root, parent, 0, moved)?;
            }
        }
        Some(edited.to_string())
    }

    /// Drops the options and inputs that a case's new operation lacks, and adds the inputs that it needs.
    fn fit_case(&self, root: &mut Item, case: &str, op: OpKind) -> Option<()> {
        for field in Table::Case.fields().iter().filter(|field| !field.applies_to(Some(op))) {
            document::set(root, &path::join(case, field.key), None)?;
        }
        let (inputs, signature) = (path::join(case, "inputs"), op.signature());
        for index in (signature.inputs.len()..self.count(&inputs)).rev() {
            document::remove(root, &path::item(&inputs, index))?;
        }
        (self.count(&inputs)..signature.required)
            .try_for_each(|index| document::insert(root, &inputs, index, "".into()))
    }
}

fn add(root: &mut Item, place: &str, item: Item) -> Option<()> {
    let (parent, step) = path::split(place);
    match step.parse() {
        Ok(index) => document::insert(root, parent, index, item),
        Err(_) if parent.is_empty() => document::set(root, place, item.into_table().ok().map(Item::Table)),
        Err(_) => document::set(root, place, Some(item)),
    }
}
