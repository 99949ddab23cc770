//! The form as a tree: which fields a draft shows, what can be added, and where each problem belongs.

use tensormark_suite::{OptimizerKind, Problem};

use super::{Control, Draft, Edit, Field, Kind, Table, path};

/// A field, table or list at its place. It holds no value, so it stays the same while the user types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub path: String,
    pub field: Field,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub label: String,
    pub edit: Edit,
    /// The place to show afterwards.
    pub reveals: String,
}

const VIEW_STEPS: [(&str, &str); 3] = [
    ("transpose", "{ transpose = [0, -1] }"),
    ("narrow", "{ narrow = [0, 0, 1] }"),
    ("broadcast", r#"{ broadcast = "" }"#),
];

impl Node {
    pub fn root() -> Self {
        Self {
            path: String::new(),
            field: Field::new("", "Name, seed and margin", Kind::Table(Table::Suite)),
        }
    }

    pub fn children(&self, draft: &Draft) -> Vec<Self> {
        match self.field.kind {
            Kind::Control(_) => Vec::new(),
            Kind::Table(Table::Stability) if !draft.has(&self.path) => Vec::new(),
            // A field here could only be filled by overwriting what was typed. Its problem shows instead.
            Kind::Table(table) if table != Table::Input && draft.is_other_than_table(&self.path) => {
                Vec::new()
            }
            Kind::Table(table) => {
                let op = draft.op(&self.path);
                let optimizer = OptimizerKind::from_name(&draft.value(&path::join(&self.path, "kind")));
                let applies = |field: &Field| match table {
                    Table::Case => field.applies_to(op),
                    Table::Optimizer => optimizer.is_none_or(|kind| {
                        field.key == "kind" || field.key == "lr" || kind.keys().contains(&field.key)
                    }),
                    Table::View => draft.is_erased(&path::join(&self.path, field.key)),
                    _ => true,
                };
                let node = |&field: &Field| Self { path: path::join(&self.path, field.key), field };
                table
                    .fields()
                    .iter()
                    .map(node)
                    .filter(|node| applies(&node.field) || draft.has(&node.path))
                    .collect()
            }
            Kind::List(table) => {
                let names = self.input_names(draft);
                let item = |index| Self {
                    path: path::item(&self.path, index),
                    field: Field::new("", names.get(index).unwrap_or(&""), Kind::Table(table)),
                };
                (0..draft.count(&self.path)).map(item).collect()
            }
        }
    }

    /// For the list of a case's inputs: what its operation calls them.
    fn input_names(&self, draft: &Draft) -> &'static [&'static str] {
        draft.op(path::split(&self.path).0).map_or(&[], |op| op.signature().inputs)
    }

    /// What the field shows. Choices that are left out are all chosen.
    pub fn value(&self, draft: &Draft) -> String {
        match self.field.kind {
            Kind::Control(Control::Choices(all)) if !draft.has(&self.path) => all.join(", "),
            Kind::Control(Control::Switch) if !draft.has(&self.path) => self.field.default.into(),
            _ => draft.value(&self.path),
        }
    }

    /// The edit for this text in the field. A switch at its default is left out.
    pub fn typed(&self, text: String) -> Option<Edit> {
        let Kind::Control(control) = self.field.kind else { return None };
        let text =
            if control == Control::Switch && text == self.field.default { String::new() } else { text };
        Some(Edit::Type { path: self.path.clone(), control, text })
    }

    pub fn actions(&self, draft: &Draft) -> Vec<Action> {
        match self.field.kind {
            Kind::Control(_) => Vec::new(),
            Kind::List(table) => self.additions(draft, table),
            Kind::Table(table) => self.table_actions(draft, table),
        }
    }

    fn additions(&self, draft: &Draft, table: Table) -> Vec<Action> {
        let count = draft.count(&self.path);
        let templates = match table {
            Table::Case => vec![("a case", r#"{ op = "matmul", inputs = [[128, 256], [256, 128]] }"#)],
            Table::Contender => vec![("a contender", r#"{ engine = "burn-flex" }"#)],
            Table::Optimizer => vec![("an optimizer", r#"{ kind = "adam" }"#)],
            Table::Quant => vec![("a config", "{}")],
            Table::LeftOut => vec![("a part", r#"{ what = "" }"#)],
            Table::View => VIEW_STEPS.into(),
            Table::Input => Vec::from_iter(self.input_names(draft).get(count).map(|&name| (name, r#""""#))),
            Table::Suite | Table::Benchmark | Table::Stability => Vec::new(),
        };
        let place = path::item(&self.path, count);
        templates.into_iter().map(|(what, template)| adding(what, &place, template)).collect()
    }

    fn table_actions(&self, draft: &Draft, table: Table) -> Vec<Action> {
        let (parent, step) = path::split(&self.path);
        let action = |label: &str, edit: fn(String) -> Edit, reveals: String| Action {
            label: label.into(),
            edit: edit(self.path.clone()),
            reveals,
        };
        let remove = action("Remove", Edit::Remove, parent.into());
        let Ok(index) = step.parse::<usize>() else {
            return match table {
                Table::Stability if draft.has(&self.path) => vec![remove],
                Table::Stability => vec![adding("stability tests", &self.path, "{}")],
                _ => Vec::new(),
            };
        };
        let required = match table {
            Table::Input => draft.op(path::split(parent).0).map_or(0, |op| op.signature().required),
            Table::Contender | Table::Optimizer => 1,
            _ => 0,
        };
        let is_removable =
            if table == Table::Input { index >= required } else { draft.count(parent) > required };
        let actions = [
            (table == Table::Contender && index > 0)
                .then(|| action("Make baseline", Edit::MoveFirst, path::item(parent, 0))),
            matches!(table, Table::Case | Table::Contender)
                .then(|| action("Duplicate", Edit::Duplicate, path::item(parent, index + 1))),
            is_removable.then_some(remove),
        ];
        actions.into_iter().flatten().collect()
    }

    /// The problem to show here: one at or under this place that no child shows.
    pub fn problem(&self, draft: &Draft) -> Option<String> {
        if let Kind::Control(control) = self.field.kind
            && draft.has(&self.path)
            && let Err(message) = control.read(&draft.value(&self.path))
        {
            return Some(message);
        }
        let mut inside = self.problems_inside(draft).peekable();
        inside.peek()?;
        let children = self.children(draft);
        let is_claimed = |place: &str| match self.field.kind {
            Kind::List(_) => path::index_in(place, &self.path).is_some_and(|index| index < children.len()),
            _ => children.iter().any(|child| path::is_within(place, &child.path)),
        };
        inside.find(|problem| !is_claimed(&Self::place_of(problem))).map(|problem| problem.message.clone())
    }

    pub fn problems_inside<'a>(&self, draft: &'a Draft) -> impl Iterator<Item = &'a Problem> {
        let outer = self.path.clone();
        draft.problems().iter().filter(move |problem| path::is_within(&Self::place_of(problem), &outer))
    }

    /// A problem with a whole input is shown at its shape.
    pub fn place_of(problem: &Problem) -> String {
        if path::is_input(&problem.field) {
            path::join(&problem.field, "shape")
        } else {
            problem.field.clone()
        }
    }
}

fn adding(what: &str, place: &str, template: &'static str) -> Action {
    Action {
        label: format!("Add {what}"),
        edit: Edit::Add { path: place.into(), template },
        reveals: place.into(),
    }
}
