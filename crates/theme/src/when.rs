//! The condition that any segment can take.

use plimsoll_api::Context;
use plimsoll_core::expand_home;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// A condition. Every key that is given must hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct When {
    /// A payload field by its dotted path. Alone, it must be there and not `false` or empty.
    pub field: Option<String>,
    /// An environment variable. Alone, it must be set and not empty.
    pub env: Option<String>,
    /// A file or folder that must exist, from the session's current or project folder.
    pub file: Option<String>,
    /// What the field or variable must be.
    pub equals: Option<Json>,
    /// A number that it must be above.
    pub above: Option<f64>,
    /// A number that it must be below.
    pub below: Option<f64>,
    /// Whether to turn the whole condition round.
    pub not: bool,
}

impl When {
    /// Whether the segment is to be shown.
    pub fn holds(&self, cx: &Context) -> bool {
        let field = |path: &String| cx.field(path).is_some_and(|value| self.accepts(value));
        let env = |name: &String| cx.env(name).is_some_and(|value| self.accepts(&value.into()));
        let file = |name: &String| {
            let path = expand_home(name, cx.home());
            let project = cx.payload().workspace.project_dir.as_ref().map(AsRef::as_ref);
            if path.is_absolute() {
                return path.exists();
            }
            [cx.dir(), project].into_iter().flatten().any(|dir| dir.join(&path).exists())
        };
        let all = self.field.as_ref().is_none_or(field)
            && self.env.as_ref().is_none_or(env)
            && self.file.as_ref().is_none_or(file);
        all != self.not
    }

    /// What is wrong with it, if anything.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        let has_value = self.field.is_some() || self.env.is_some();
        if !has_value && self.compares() {
            Some("`equals`, `above` and `below` need a `field` or an `env`")
        } else {
            (!has_value && self.file.is_none()).then_some("`when` needs a `field`, `env` or `file`")
        }
    }

    fn compares(&self) -> bool {
        self.equals.is_some() || self.above.is_some() || self.below.is_some()
    }

    fn accepts(&self, value: &Json) -> bool {
        if !self.compares() {
            let is_empty = matches!(json_text(value).as_str(), "" | "[]" | "{}");
            return *value != false && !is_empty;
        }
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let equals = |wanted: &Json| match wanted.as_f64() {
            Some(wanted) => number == Some(wanted),
            None => json_text(value) == json_text(wanted),
        };
        self.equals.as_ref().is_none_or(equals)
            && self.above.is_none_or(|limit| number.is_some_and(|number| number > limit))
            && self.below.is_none_or(|limit| number.is_some_and(|number| number < limit))
    }
}

/// A variable is always text, so `equals = true` has to match `"true"`.
fn json_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn conditions_read_fields_variables_and_files() {
        let harness = Harness::new().env("CI", "true").env("JOBS", "8");
        std::fs::write(harness.home().join("Cargo.toml"), "").unwrap();
        let payload = json!({"cwd": harness.home(), "cost": {"usd": 2.0}, "fast": false, "l": []});
        let cx = harness.clone().payload(payload).context();
        for (condition, expected) in [
            (json!({"field": "cost.usd"}), true),
            (json!({"field": "cost.usd", "equals": 2}), true),
            (json!({"field": "cost.usd", "above": 1, "below": 2}), false),
            (json!({"field": "cost.none", "below": 2}), false),
            (json!({"field": "fast"}), false),
            (json!({"field": "l"}), false),
            (json!({"field": "fast", "equals": false}), true),
            (json!({"env": "CI", "equals": true}), true),
            (json!({"env": "JOBS", "above": 4}), true),
            (json!({"env": "UNSET", "not": true}), true),
            (json!({"file": "Cargo.toml"}), true),
            (json!({"file": "~/Cargo.toml"}), true),
            (json!({"file": "package.json", "env": "CI"}), false),
        ] {
            assert_eq!(When::deserialize(&condition).unwrap().holds(&cx), expected, "{condition}");
        }
    }
}
