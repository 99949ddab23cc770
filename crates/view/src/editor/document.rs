//! Reading and changing a TOML document by path, in whichever way its tables and lists are written.

use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, Value};

use super::{layout, path};

/// An input that is only a shape is written bare, and stands for a table with this one key.
const BARE_KEY: &str = "shape";

pub fn get<'a>(root: &'a Item, place: &str) -> Option<&'a Item> {
    path::steps(place).try_fold(root, |item, step| match step.parse::<usize>() {
        Ok(index) => item.get(index),
        Err(_) if step == BARE_KEY && !item.is_table_like() => Some(item),
        Err(_) => item.get(step),
    })
}

/// None for what is not a list.
pub fn len(list: &Item) -> Option<usize> {
    list.as_array().map(Array::len).or(list.as_array_of_tables().map(ArrayOfTables::len))
}

/// Creates the tables on the way.
fn reach<'a>(root: &'a mut Item, place: &str) -> Option<&'a mut Item> {
    path::steps(place).enumerate().try_fold(root, |item, (depth, step)| match step.parse::<usize>() {
        Ok(index) => item.get_mut(index),
        Err(_) => {
            if !item.as_table_like()?.contains_key(step) {
                let empty = if depth == 0 { Table::new().into() } else { InlineTable::new().into() };
                put(item, step, empty)?;
            }
            item.get_mut(step)
        }
    })
}

/// Sets a key. None if what should hold it is something other than a table.
pub fn set(root: &mut Item, place: &str, new: Item) -> Option<()> {
    let (parent, key) = path::split(place);
    let holder = reach(root, parent)?;
    if path::is_input(parent) && !holder.is_table_like() {
        if key == BARE_KEY {
            replace(holder, new);
            return Some(());
        }
        let mut shape = holder.as_value()?.clone();
        shape.decor_mut().clear();
        replace(holder, InlineTable::from_iter([(BARE_KEY, shape)]).into());
    }
    put(holder, key, new)
}

fn put(holder: &mut Item, key: &str, new: Item) -> Option<()> {
    let table = holder.as_table_like_mut()?;
    if let Some((mut key, old)) = table.get_key_value_mut(key) {
        // The spaces and comments of `key =` do not suit `[key]`, nor the other way round.
        if !(old.is_value() && new.is_value()) {
            key.leaf_decor_mut().clear();
        }
        replace(old, new);
    } else {
        table.insert(key, new);
        holder.as_inline_table_mut().into_iter().for_each(layout::tidy);
    }
    Some(())
}

fn replace(old: &mut Item, mut new: Item) {
    if let (Some(old), Some(new)) = (old.as_value(), new.as_value_mut()) {
        *new.decor_mut() = old.decor().clone();
    }
    *old = new;
}

/// Takes out a key or a list's item, if it is there. A list that this empties goes too.
pub fn remove(root: &mut Item, place: &str) -> Option<()> {
    get(root, place)?;
    let (parent, step) = path::split(place);
    let holder = reach(root, parent)?;
    match (step.parse(), &mut *holder) {
        (Ok(index), Item::ArrayOfTables(tables)) => drop(tables.remove(index)),
        (Ok(index), Item::Value(Value::Array(values))) => {
            layout::rearrange(values, |values| drop(values.remove(index)));
        }
        (_, Item::Table(table)) => {
            table.remove(step);
            // Or it would go unwritten, and an empty `[stability]` has a meaning.
            if table.is_empty() {
                give_header(table);
            }
        }
        (_, Item::Value(Value::InlineTable(table))) => {
            table.remove(step);
            table.set_dotted(table.is_dotted() && !table.is_empty());
            layout::tidy(table);
            let shape = table.get(BARE_KEY).filter(|_| table.len() == 1 && path::is_input(parent));
            if let Some(shape) = shape.filter(|shape| !shape.is_inline_table()).cloned() {
                replace(holder, shape.into());
            }
        }
        _ => return None,
    }
    if len(holder) == Some(0) { remove(root, parent) } else { Some(()) }
}

fn give_header(table: &mut Table) {
    table.set_dotted(false);
    table.set_implicit(false);
}

/// Adds an item at `index`, or at the end if there are fewer. Lists at the top start as `[[tables]]`.
pub fn insert(root: &mut Item, list: &str, index: usize, item: Item) -> Option<()> {
    let at_top = path::split(list).0.is_empty();
    match get(root, list).map(|old| (old, len(old))) {
        None | Some((_, Some(0))) if at_top => set(root, list, ArrayOfTables::new().into())?,
        None => set(root, list, Array::new().into())?,
        Some((lone, None)) => set(root, list, list_of(lone.clone())?)?,
        Some(_) => {}
    }
    let holder = reach(root, list)?;
    let index = index.min(len(holder)?);
    if let Item::ArrayOfTables(tables) = holder {
        let mut table = item.into_table().unwrap_or_else(|shape| Table::from_iter([(BARE_KEY, shape)]));
        table.decor_mut().clear();
        insert_table(tables, index, table);
    } else {
        let mut value = item.into_value().ok()?;
        value.decor_mut().clear();
        layout::rearrange(holder.as_array_mut()?, |values| values.insert(index, value));
    }
    Some(())
}

/// What was written in place of a list, such as `[cases]` for `[[cases]]`, becomes its first item.
fn list_of(lone: Item) -> Option<Item> {
    if let Item::Table(mut table) = lone {
        give_header(&mut table);
        return Some(ArrayOfTables::from_iter([table]).into());
    }
    let mut value = lone.into_value().ok()?;
    value.decor_mut().clear();
    value.as_inline_table_mut().into_iter().for_each(|table| table.set_dotted(false));
    Some(Array::from_iter([value]).into())
}

pub fn move_first(root: &mut Item, list: &str, index: usize) -> Option<()> {
    get(root, &path::item(list, index))?;
    match reach(root, list)? {
        Item::ArrayOfTables(tables) => {
            let moved = tables.remove(index);
            insert_table(tables, 0, moved);
        }
        values => layout::rearrange(values.as_array_mut()?, |values| values[..=index].rotate_right(1)),
    }
    Some(())
}

/// Tables print in the order of their positions, so the new one and its sub-tables take a neighbour's.
fn insert_table(tables: &mut ArrayOfTables, index: usize, mut table: Table) {
    let mut position = tables.get(0).and_then(Table::position);
    if let Some(before) = index.checked_sub(1).and_then(|index| tables.get_mut(index)) {
        each_table(before, &mut |table| position = position.max(table.position()));
    }
    each_table(&mut table, &mut |table| table.set_position(position));
    tables.insert(index, table);
}

fn each_table(table: &mut Table, visit: &mut impl FnMut(&mut Table)) {
    visit(table);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => each_table(inner, visit),
            Item::ArrayOfTables(list) => list.iter_mut().for_each(|inner| each_table(inner, visit)),
            Item::None | Item::Value(_) => {}
        }
    }
}

/// One of the editor's own templates.
pub fn template(toml: &str) -> Item {
    Item::Value(toml.parse::<Value>().expect("templates are TOML values"))
}
