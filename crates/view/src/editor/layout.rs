//! Keeping the line breaks and comments of a list or inline table in place as its items come and go.

use toml_edit::{Array, InlineTable, RawString, Value};

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// Adds, removes or moves items. Each takes along the comments above and beside it.
pub fn rearrange(array: &mut Array, change: impl FnOnce(&mut Vec<Value>)) {
    let mut items: Vec<Value> = array.iter().cloned().collect();
    let suffixes = [""].into_iter().chain(array.iter().map(|item| text(item.decor().suffix())));
    let prefixes = array.iter().map(|item| item.decor().prefix()).chain([Some(array.trailing())]);
    let gaps: Vec<String> =
        suffixes.zip(prefixes).map(|(suffix, prefix)| [suffix, text(prefix)].concat()).collect();
    let Some(indent) = gaps.iter().find_map(|gap| gap.rfind('\n').map(|at| &gap[at..])) else {
        change(&mut items);
        array.clear();
        array.extend(items);
        return array.fmt();
    };

    // toml_edit hangs the comment beside an item on the next one, which follows the comma.
    let gaps: Vec<_> = gaps.iter().map(|gap| gap.split_at(gap.find('\n').unwrap_or(0))).collect();
    let (mut beside, closing) = (gaps[0].0.to_owned(), gaps[items.len()].1);
    for (item, around) in items.iter_mut().zip(gaps.windows(2)) {
        *item.decor_mut() = toml_edit::Decor::new(around[0].1, around[1].0);
    }
    change(&mut items);

    let join = |beside: &str, next: &str| {
        let line_break = if beside.contains('#') && !next.starts_with('\n') { indent } else { "" };
        [beside, line_break, next].concat()
    };
    array.clear();
    for item in items {
        let above = item.decor().prefix().and_then(RawString::as_str).unwrap_or(indent);
        let prefix = join(&beside, above);
        beside = text(item.decor().suffix()).into();
        array.push_formatted(item.decorated(prefix, ""));
    }
    array.set_trailing(join(&beside, closing));
}

/// Evens out the spaces after a key came or went, unless the table was laid out over several lines.
pub fn tidy(table: &mut InlineTable) {
    let entries = table.get_values();
    let gaps = entries.iter().flat_map(|(keys, value)| {
        [keys.last().and_then(|key| key.leaf_decor().prefix()), value.decor().suffix()]
    });
    if !gaps.chain([Some(table.trailing())]).any(|gap| text(gap).contains('\n')) {
        table.fmt();
    }
}
