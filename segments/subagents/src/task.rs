//! The fields of the row's task. One that is missing, of another type or absurd is `None`.

use plimsoll_api::Context;

pub fn text<'a>(cx: &'a Context, key: &str) -> Option<&'a str> {
    cx.json()["task"][key].as_str().filter(|text| !text.trim().is_empty())
}

/// Zero stands for a count that has not come yet.
pub fn tokens(cx: &Context, key: &str) -> Option<u64> {
    cx.json()["task"][key].as_u64().filter(|count| (1..=1_000_000_000).contains(count))
}

#[cfg(test)]
pub fn harness(task: plimsoll_api::serde_json::Value) -> plimsoll_api::testing::Harness {
    use plimsoll_api::testing::{Harness, json};
    Harness::new().payload(json!({"task": task}))
}
