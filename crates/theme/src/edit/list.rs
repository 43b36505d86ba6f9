//! Changes a value so that each comment in a list stays with its item.

use toml_edit::{Array, RawString, Value};

const INDENT: &str = "  ";

/// An item of a list, with its comments.
#[derive(Clone)]
struct CommentedItem {
    value: Value,
    above: Vec<String>,
    beside: Option<String>,
}

/// The new value, written as the old one was.
pub fn updated(old: &Value, new: Value) -> Value {
    let (before, after) = (leaves(old), leaves(&new));
    let count = |items: &[CommentedItem], value: &Value| {
        items.iter().filter(|it| is_same(&it.value, value)).count()
    };
    let is_unique =
        |it: &&CommentedItem| count(&before, &it.value) == 1 && count(&after, &it.value) == 1;
    let known: Vec<_> = before.iter().filter(is_unique).cloned().collect();
    updated_knowing(old, new, &known)
}

/// The `known` items keep their comments in whichever inner list they now are.
fn updated_knowing(old: &Value, new: Value, known: &[CommentedItem]) -> Value {
    let mut value = match (old, new) {
        (old, new) if is_same(old, &new) => old.clone(),
        (Value::Array(old), Value::Array(new)) => rewritten(old, new, known).into(),
        (_, new) => laid_out(new),
    };
    *value.decor_mut() = old.decor().clone();
    value
}

/// A value for a new key. Several rows get a line each.
pub fn laid_out(value: Value) -> Value {
    match value {
        Value::Array(list) => rewritten(&Array::new(), list, &[]).into(),
        other => other,
    }
}

fn items(list: &Array) -> Vec<CommentedItem> {
    let item = |(value, around): (&Value, &[String])| CommentedItem {
        value: value.clone(),
        above: split(&around[0]).1,
        beside: split(&around[1]).0,
    };
    list.iter().zip(gaps(list).windows(2)).map(item).collect()
}

/// The items of a list and of the lists in it, but for those lists.
fn leaves(value: &Value) -> Vec<CommentedItem> {
    let of_item =
        |item: CommentedItem| if item.value.is_array() { leaves(&item.value) } else { vec![item] };
    value.as_array().into_iter().flat_map(items).flat_map(of_item).collect()
}

/// The comment that ends the line on which a gap begins, and those below it.
fn split(gap: &str) -> (Option<String>, Vec<String>) {
    let (same_line, below) = gap.split_once('\n').unwrap_or_default();
    (comments_in(same_line).pop(), comments_in(below))
}

/// The comments between a list's brackets.
pub fn comments(value: &Value) -> Vec<String> {
    let Some(list) = value.as_array() else { return Vec::new() };
    let inner = list.iter().map(comments).chain([Vec::new()]);
    let both = |(gap, inner): (&String, _)| [comments_in(gap), inner].concat();
    gaps(list).iter().zip(inner).flat_map(both).collect()
}

fn rewritten(old: &Array, new: Array, known: &[CommentedItem]) -> Array {
    let gaps = gaps(old);
    let (opening, mut closing) = (split(&gaps[0]).0, split(&gaps[old.len()]).1);
    let is_unknown = |item: &CommentedItem| known.iter().all(|it| !is_same(&it.value, &item.value));
    let mut unused: Vec<_> = items(old).into_iter().map(|it| Some(it).filter(is_unknown)).collect();
    let entries = pair(&mut unused, new, known);
    for CommentedItem { value, above, beside } in unused.into_iter().flatten() {
        let left =
            value.as_array().map(|row| comments(&rewritten(row, Array::new(), known).into()));
        closing.extend(above.into_iter().chain(left.unwrap_or_default()).chain(beside));
    }

    let indent_of = |gap: &String| gap.rsplit_once('\n').map(|(_, indent)| indent.to_owned());
    let is_tall = gaps.iter().any(|gap| gap.contains('\n'))
        || !closing.is_empty()
        || entries.iter().any(|entry| entry.beside.is_some() || !entry.above.is_empty())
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
fn pair(
    unused: &mut [Option<CommentedItem>],
    new: Array,
    known: &[CommentedItem],
) -> Vec<CommentedItem> {
    let mut take_likest = |new: &Value| {
        let score =
            |old: &Option<CommentedItem>| old.as_ref().map_or(0, |old| likeness(&old.value, new));
        unused.iter_mut().rev().filter(|old| score(old) > 0).max_by_key(|old| score(old))?.take()
    };
    let likest: Vec<_> = new.iter().map(&mut take_likest).collect();
    let entry = |(index, (value, likest)): (usize, (Value, Option<CommentedItem>))| {
        let is_alike = |old: &mut CommentedItem| old.value.is_array() == value.is_array();
        let same = known.iter().find(|it| is_same(&it.value, &value)).cloned();
        let old = same.or(likest).or_else(|| unused.get_mut(index)?.take_if(is_alike));
        let old = old.unwrap_or(CommentedItem {
            value: Array::new().into(),
            above: Vec::new(),
            beside: None,
        });
        CommentedItem { value: updated_knowing(&old.value, value, known), ..old }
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
