//! Reading and changing a TOML document by path, in whichever way its tables and lists are written.

use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, Value};

use super::path;

/// An input that is only a shape is written bare, and stands for a table with this one key.
const BARE_KEY: &str = "shape";

pub fn get<'a>(root: &'a Item, place: &str) -> Option<&'a Item> {
    path::steps(place).try_fold(root, |item, step| match step.parse::<usize>() {
        Ok(index) => item.get(index),
        Err(_) if step == BARE_KEY && !item.is_table_like() => Some(item),
        Err(_) => item.get(step),
    })
}

pub fn len(list: &Item) -> usize {
    list.as_array().map(Array::len).or(list.as_array_of_tables().map(ArrayOfTables::len)).unwrap_or(0)
}

/// Creates the tables on the way.
fn reach<'a>(root: &'a mut Item, place: &str) -> Option<&'a mut Item> {
    path::steps(place).enumerate().try_fold(root, |item, (depth, step)| match step.parse::<usize>() {
        Ok(index) => item.get_mut(index),
        Err(_) => {
            let empty =
                if depth == 0 { Item::Table(Table::new()) } else { Item::Value(InlineTable::new().into()) };
            Some(item.as_table_like_mut()?.entry(step).or_insert(empty))
        }
    })
}

/// Sets a key, or removes it. A comment after the old value stays.
pub fn set(root: &mut Item, place: &str, new: Option<Item>) -> Option<()> {
    let (parent, key) = path::split(place);
    let is_input = path::split(path::split(parent).0).1 == "inputs";
    let holder = reach(root, parent)?;
    if !holder.is_table_like() {
        let shape = holder.as_value().filter(|_| is_input).map(|shape| (BARE_KEY, shape.clone()));
        replace(holder, Item::Value(InlineTable::from_iter(shape).into()));
    }
    let table = holder.as_table_like_mut()?;
    match (table.get_mut(key), new) {
        (Some(old), Some(new)) => replace(old, new),
        (None, Some(new)) => drop(table.insert(key, new)),
        (_, None) => drop(table.remove(key)),
    }
    if let Some(table) = holder.as_inline_table_mut() {
        table.fmt();
        if let Some(shape) = table.get(BARE_KEY).filter(|_| table.len() == 1).cloned() {
            replace(holder, Item::Value(shape));
        }
    }
    Some(())
}

fn replace(old: &mut Item, mut new: Item) {
    if let (Some(old), Some(new)) = (old.as_value(), new.as_value_mut()) {
        *new.decor_mut() = old.decor().clone();
    }
    *old = new;
}

/// Creates the list if need be. Lists at the top are written as `[[tables]]`.
pub fn insert(root: &mut Item, list: &str, index: usize, item: Item) -> Option<()> {
    if get(root, list).is_none_or(|list| len(list) == 0) {
        let at_top = path::split(list).0.is_empty();
        let empty =
            if at_top { Item::ArrayOfTables(ArrayOfTables::new()) } else { Item::Value(Array::new().into()) };
        set(root, list, None)?;
        set(root, list, Some(empty))?;
    }
    let holder = reach(root, list)?;
    let index = index.min(len(holder));
    if let Item::ArrayOfTables(tables) = holder {
        let bare = |shape: Item| Table::from_iter([(BARE_KEY, shape)]);
        let mut all: Vec<Table> = std::mem::take(tables).into_iter().collect();
        all.insert(index, item.into_table().unwrap_or_else(bare));
        *tables = all.into_iter().collect();
    } else {
        let values = holder.as_array_mut()?;
        values.insert(index, item.into_value().ok()?);
        values.fmt();
    }
    forget_order(root.as_table_mut()?);
    Some(())
}

/// Takes out a key or a list's item. A list that this empties goes too.
pub fn remove(root: &mut Item, place: &str) -> Option<Item> {
    let removed = get(root, place)?.clone();
    let (parent, step) = path::split(place);
    let Ok(index) = step.parse() else { return set(root, place, None).map(|()| removed) };
    let list = reach(root, parent)?;
    if let Item::ArrayOfTables(tables) = list {
        tables.remove(index);
    } else {
        let values = list.as_array_mut()?;
        values.remove(index);
        values.fmt();
    }
    if len(list) == 0 {
        set(root, parent, None)?;
    }
    Some(removed)
}

/// Tables print in the order that they were read in, which would undo a move or split up a copy.
fn forget_order(table: &mut Table) {
    table.set_position(None);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => forget_order(inner),
            Item::ArrayOfTables(list) => list.iter_mut().for_each(forget_order),
            Item::None | Item::Value(_) => {}
        }
    }
}

/// One of the editor's own templates.
pub fn template(toml: &str) -> Item {
    Item::Value(toml.parse::<Value>().expect("templates are TOML values"))
}
