//! Saying how a value differs from its schema, in the terms of a theme's author.

use serde_json::Value as Json;

use crate::Problem;
use crate::reference::{Takes, alternatives};

/// `None` if the schema has nothing against the value.
pub fn find(schema: &Json, value: &Json) -> Option<Problem> {
    let expected = |what: &str| Some(format!("expected {what}, found {}", describe(value)).into());
    let details = *alternatives(schema).first()?;
    match (Takes::of(schema), value) {
        (Takes::Choice(choices), Json::String(_) | Json::Number(_)) => {
            let word = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let known = choices.iter().map(String::as_str);
            (!choices.contains(&word)).then(|| Problem::unknown("choice", &word, known))
        }
        (Takes::List, Json::Array(items)) => {
            items.iter().find_map(|it| find(&details["items"], it))
        }
        (Takes::Table, Json::Object(table)) => {
            table.iter().find_map(|(key, value)| in_table(details, key, value))
        }
        (Takes::Integer, _) => {
            let (least, most) = (details["minimum"].as_i64(), details["maximum"].as_i64());
            let range = least.unwrap_or(i64::MIN)..=most.unwrap_or(i64::MAX);
            match (least, most) {
                _ if value.as_i64().is_some_and(|number| range.contains(&number)) => None,
                (Some(0), Some(most)) => expected(&format!("a whole number up to {most}")),
                (Some(least), Some(most)) => {
                    expected(&format!("a whole number from {least} to {most}"))
                }
                _ => expected("a whole number"),
            }
        }
        (Takes::Flag, Json::Bool(_))
        | (Takes::Number, Json::Number(_))
        | (Takes::Text, Json::String(_))
        | (Takes::TextOrList | Takes::Several, _) => None,
        (Takes::Flag, _) => expected("true or false"),
        (Takes::Number, _) => expected("a number"),
        (Takes::Text | Takes::Choice(_), _) => expected("text in quotes"),
        (Takes::List, _) => expected("a list"),
        (Takes::Table, _) => expected("a table"),
    }
}

fn in_table(schema: &Json, key: &str, value: &Json) -> Option<Problem> {
    let (properties, others) = (&schema["properties"], &schema["additionalProperties"]);
    match properties.get(key) {
        Some(property) => find(property, value),
        None if others == false => {
            let known = properties.as_object()?.keys().map(String::as_str);
            Some(Problem::unknown("key", key, known))
        }
        None => find(others, value),
    }
}

fn describe(value: &Json) -> String {
    match value {
        Json::String(text) => format!("string {text:?}"),
        Json::Number(number) if number.is_f64() => format!("floating point `{number}`"),
        Json::Number(number) => format!("integer `{number}`"),
        Json::Bool(flag) => format!("boolean `{flag}`"),
        Json::Array(_) => "a list".into(),
        Json::Object(_) => "a table".into(),
        Json::Null => "nothing".into(),
    }
}
