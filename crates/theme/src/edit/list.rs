//! Changes a value so that each comment in a list stays with its item.

use toml_edit::{Array, RawString, Value};

const INDENT: &str = "  ";

/// An item of a list, with its comments.
struct CommentedItem {
    value: Value,
    above: Vec<String>,
    beside: Option<String>,
}

/// The new value, written as the old one was.
pub fn updated(old: &Value, new: Value) -> Value {
    let mut value = match (old, new) {
        (old, new) if is_same(old, &new) => old.clone(),
        (Value::Array(old), Value::Array(new)) => rewritten(old, new).into(),
        (_, new) => laid_out(new),
    };
    *value.decor_mut() = old.decor().clone();
    value
}

/// A value for a new key. Several rows get a line each.
pub fn laid_out(value: Value) -> Value {
    match value {
        Value::Array(list) => rewritten(&Array::new(), list).into(),
        other => other,
    }
}

/// The comments between a list's brackets.
pub fn comments(value: &Value) -> Vec<String> {
    let Some(list) = value.as_array() else { return Vec::new() };
    let inner = list.iter().map(comments).chain([Vec::new()]);
    let both = |(gap, inner): (&String, _)| [comments_in(gap), inner].concat();
    gaps(list).iter().zip(inner).flat_map(both).collect()
}

fn rewritten(old: &Array, new: Array) -> Array {
    let gaps = gaps(old);
    let split = |gap: &String| {
        let (same_line, below) = gap.split_once('\n').unwrap_or_default();
        (comments_in(same_line).pop(), comments_in(below))
    };
    let (opening, mut closing) = (split(&gaps[0]).0, split(&gaps[old.len()]).1);
    let entry = |(value, around): (&Value, &[String])| {
        Some(CommentedItem {
            value: value.clone(),
            above: split(&around[0]).1,
            beside: split(&around[1]).0,
        })
    };
    let mut unused: Vec<_> = old.iter().zip(gaps.windows(2)).map(entry).collect();
    let entries = pair(&mut unused, new);
    for CommentedItem { value, above, beside } in unused.into_iter().flatten() {
        closing.extend(above.into_iter().chain(comments(&value)).chain(beside));
    }

    let indent_of = |gap: &String| gap.rsplit_once('\n').map(|(_, indent)| indent.to_owned());
    let is_tall = gaps.iter().any(|gap| gap.contains('\n'))
        || !closing.is_empty()
        || (entries.len() > old.len().max(1) && entries[0].value.is_array());
    if !is_tall {
        let mut list: Array = entries.into_iter().map(|entry| entry.value).collect();
        list.fmt();
        return list;
    }
    let indent = gaps[..old.len()].iter().find_map(indent_of).unwrap_or(INDENT.into());
    let gap = |beside: Option<String>, above: &[String]| {
        let beside = beside.map(|comment| format!("  {comment}")).unwrap_or_default();
        above.iter().fold(beside + "\n", |gap, comment| format!("{gap}{indent}{comment}\n"))
    };
    let (mut list, mut beside) = (Array::new(), opening);
    for entry in entries {
        list.push_formatted(entry.value.decorated(gap(beside, &entry.above) + &indent, ""));
        beside = entry.beside;
    }
    list.set_trailing(gap(beside, &closing) + &indent_of(&gaps[old.len()]).unwrap_or_default());
    list.set_trailing_comma(true);
    list
}

/// Gives each new item the comments of the old one most like it, or else of the one in its place.
fn pair(unused: &mut [Option<CommentedItem>], new: Array) -> Vec<CommentedItem> {
    let mut take_likest = |new: &Value| {
        let score =
            |old: &Option<CommentedItem>| old.as_ref().map_or(0, |old| likeness(&old.value, new));
        unused.iter_mut().rev().filter(|old| score(old) > 0).max_by_key(|old| score(old))?.take()
    };
    let likest: Vec<_> = new.iter().map(&mut take_likest).collect();
    let entry = |(index, (value, likest)): (usize, (Value, Option<CommentedItem>))| {
        let is_alike = |old: &mut CommentedItem| old.value.is_array() == value.is_array();
        match likest.or_else(|| unused.get_mut(index)?.take_if(is_alike)) {
            Some(old) => CommentedItem { value: updated(&old.value, value), ..old },
            None => CommentedItem { value, above: Vec::new(), beside: None },
        }
    };
    new.into_iter().zip(likest).enumerate().map(entry).collect()
}

fn likeness(old: &Value, new: &Value) -> usize {
    match old.as_array().zip(new.as_array()) {
        Some((old, new)) => new.iter().filter(|new| old.iter().any(|o| is_same(o, new))).count(),
        None => is_same(old, new).into(),
    }
}

/// Whether two values are equal, however they are written.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a.value() == b.value(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        _ => a.clone().decorated("", "").to_string() == b.clone().decorated("", "").to_string(),
    }
}

/// The space and comments before each item, and before the closing bracket.
fn gaps(list: &Array) -> Vec<String> {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or("").to_owned();
    let after = [None].into_iter().chain(list.iter().map(|item| item.decor().suffix()));
    let before = list.iter().map(|item| item.decor().prefix()).chain([Some(list.trailing())]);
    after.zip(before).map(|(after, before)| text(after) + &text(before)).collect()
}

fn comments_in(gap: &str) -> Vec<String> {
    gap.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
