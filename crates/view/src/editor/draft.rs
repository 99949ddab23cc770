//! The suite being edited, valid or not.

use std::sync::LazyLock;

use tensormark_suite::{Engine, Format, OpKind, Plan, Problem, StabilityTestConfig, Suite};
use toml_edit::{DocumentMut, Item};

use super::control::shown;
use super::set_aside::{SetAside, fit_inputs};
use super::{Control, comments, document, path};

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

impl Edit {
    fn place(&self) -> &str {
        let (Self::Type { path: place, .. }
        | Self::Add { path: place, .. }
        | Self::Remove(place)
        | Self::Duplicate(place)
        | Self::MoveFirst(place)) = self;
        place
    }
}

#[derive(Debug)]
pub struct Draft {
    text: String,
    /// None while the text is too broken to show as a form.
    document: Option<DocumentMut>,
    plan: Result<Plan, Vec<Problem>>,
    set_aside: SetAside,
    /// The text with all that is set aside still in it. The form's next edit starts from here.
    whole_text: Option<String>,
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
        Self { text, document, plan, set_aside: SetAside::default(), whole_text: None }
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
        self.get(list).and_then(document::len).unwrap_or(0)
    }

    pub(super) fn is_erased(&self, place: &str) -> bool {
        self.set_aside.erased.contains(place)
    }

    pub(super) fn is_other_than_table(&self, place: &str) -> bool {
        self.get(place).is_some_and(|item| !item.is_table_like())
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

    /// The draft after this edit. None if the place is not there to edit.
    pub fn edited(&self, edit: &Edit) -> Option<Self> {
        let (before, mut whole) = match &self.whole_text {
            Some(text) => (text, text.parse().ok()?),
            None => (&self.text, self.document.clone()?),
        };
        let mut set_aside = self.set_aside.clone();
        self.write_out_implied(whole.as_item_mut(), edit.place())?;
        self.apply(edit, whole.as_item_mut(), &mut set_aside)?;

        // JSON has no comments, and its strings are not TOML's.
        let before = if Format::of_text(before) == Format::Toml { before } else { "" };
        let whole_text = (!set_aside.is_empty()).then(|| comments::restored(before, whole.to_string()));
        set_aside.take_out_of(whole.as_item_mut());
        Some(Self { whole_text, set_aside, ..Self::new(comments::restored(before, whole.to_string())) })
    }

    /// The form shows default lists and an operation's missing inputs before anyone has written them.
    fn write_out_implied(&self, root: &mut Item, place: &str) -> Option<()> {
        if let Some(list) = self.implied_list(place) {
            for index in 0..self.count(list) {
                document::insert(root, list, index, self.get(&path::item(list, index))?.clone())?;
            }
        }
        for inputs in self.set_aside.refitted.iter().map(|case| path::join(case, "inputs")) {
            if let Some(index) = path::index_in(place, &inputs) {
                fit_inputs(root, &inputs, self.count(&inputs).min(index + 1), usize::MAX);
            }
        }
        Some(())
    }

    fn apply(&self, edit: &Edit, root: &mut Item, set_aside: &mut SetAside) -> Option<()> {
        let place = edit.place();
        let (parent, step) = path::split(place);
        match (edit, step.parse::<usize>().ok()) {
            (Edit::Type { control, text, .. }, _) => match control.stored(text) {
                Some(value) => {
                    document::set(root, place, value.into())?;
                    set_aside.erased.remove(place);
                    set_aside.refitted.extend((step == "op").then(|| parent.into()));
                }
                None => set_aside.erased.extend(self.has(place).then(|| place.into())),
            },
            (Edit::Add { template, .. }, Some(_)) => {
                document::insert(root, parent, usize::MAX, document::template(template))?;
            }
            (Edit::Add { template, .. }, None) => {
                document::set(root, place, document::template(template).into_table().ok()?.into())?;
            }
            (Edit::Remove(_), index) => {
                if path::is_input(place) {
                    // One that was set aside must not move up into the gap.
                    let shown = self.count(parent);
                    fit_inputs(root, parent, shown, shown)?;
                    set_aside.erased.retain(|it| path::index_in(it, parent).is_none_or(|at| at < shown));
                }
                document::remove(root, place)?;
                set_aside.forget(place);
                if let Some(index) = index {
                    set_aside.renumber(parent, |old| old - usize::from(old > index));
                }
            }
            (Edit::Duplicate(_), Some(index)) => {
                let mut copy = self.get(place)?.clone();
                // Given names must be unique.
                document::remove(&mut copy, "name");
                document::insert(root, parent, index + 1, copy)?;
                set_aside.renumber(parent, |old| old + usize::from(old > index));
            }
            (Edit::MoveFirst(_), Some(index)) => {
                document::move_first(root, parent, index)?;
                set_aside
                    .renumber(parent, |old| if old == index { 0 } else { old + usize::from(old < index) });
            }
            (Edit::Duplicate(_) | Edit::MoveFirst(_), None) => return None,
        }
        Some(())
    }
}
