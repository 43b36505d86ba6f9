//! The condition that any segment can take.

use std::path::Path;

use plimsoll_api::Context;
use plimsoll_core::expand_home;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{Problem, glob};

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
    /// What the field or variable must be, or a list of what it may be.
    pub equals: Option<Json>,
    /// A glob that it must match, such as `~/work/*`, or a list of them.
    #[schemars(extend("type" = ["string", "array"], "items" = {"type": "string"}))]
    pub matches: Option<Json>,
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
        let accepts = |value: &Json| self.accepts(value, cx.home());
        let field = |path: &String| cx.field(path).is_some_and(accepts);
        let env = |name: &String| cx.env(name).is_some_and(|value| accepts(&value.into()));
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

    /// Whether its comparisons could hold for a field that has values of this one's type.
    pub fn suits_type_of(&self, example: &Json) -> bool {
        let may_equal = |is_possible: fn(&Json) -> bool| {
            self.equals.is_none() || one_or_many(&self.equals).iter().any(is_possible)
        };
        match example {
            Json::Object(_) => !self.compares(),
            Json::Bool(_) => {
                !self.has_limits() && may_equal(|it| matches!(&*json_text(it), "true" | "false"))
            }
            Json::Number(_) => {
                let is_for_digits = |it: &Json| !json_text(it).contains(char::is_alphabetic);
                let patterns = one_or_many(&self.matches);
                may_equal(|it| number(it).is_some())
                    && (patterns.is_empty() || patterns.iter().any(is_for_digits))
            }
            Json::String(_) | Json::Array(_) => {
                (!self.has_limits() || number(example).is_some())
                    && may_equal(|it| !it.is_boolean())
            }
            Json::Null => true,
        }
    }

    /// Whether its comparisons hold for a field that has this text.
    pub fn accepts_text(&self, text: &str) -> bool {
        self.accepts(&text.into(), None)
    }

    /// Why it could never hold, or never fail, whatever the session.
    pub(crate) fn flaw(&self) -> Option<Problem> {
        self.flaw_in_subject()
            .or_else(|| self.flaw_in_equals())
            .or_else(|| self.flaw_in_matches())
            .or_else(|| self.contradiction())
    }

    fn flaw_in_subject(&self) -> Option<Problem> {
        let has_value = self.field.is_some() || self.env.is_some();
        let is_key = |key: &str| {
            !key.is_empty() && !key.contains(|c: char| c.is_whitespace() || "$[]/*".contains(c))
        };
        let is_variable = |name: &str| !name.is_empty() && !name.contains(['$', '=', '%', ' ']);
        let is_file =
            |name: &str| !name.is_empty() && !name.contains('*') && !name.starts_with('$');
        let cause = if !has_value && self.compares() {
            "`equals`, `matches`, `above` and `below` need a `field` or an `env`"
        } else if !has_value && self.file.is_none() {
            "`when` needs a `field`, `env` or `file`"
        } else if !self.field.as_ref().is_none_or(|path| path.split('.').all(is_key)) {
            "`field` takes keys with dots between them, such as \"workspace.repo.name\""
        } else if !self.env.as_deref().is_none_or(is_variable) {
            "`env` takes a variable's name alone, such as \"AWS_PROFILE\""
        } else if !self.file.as_deref().is_none_or(is_file) {
            "`file` takes the path of one file or folder, with no `*` or variable in it"
        } else {
            return None;
        };
        Some(cause.into())
    }

    fn flaw_in_equals(&self) -> Option<Problem> {
        if self.equals.is_some() && one_or_many(&self.equals).is_empty() {
            return Some("`equals` has an empty list".into());
        }
        one_or_many(&self.equals).iter().find_map(|wanted| match wanted {
            Json::Array(_) | Json::Object(_) | Json::Null => {
                Some("`equals` takes text, a number, true or false, or a list of those".into())
            }
            Json::String(text) if text.is_empty() && self.env.is_some() => Some(Problem::new(
                "an empty variable counts as unset",
                "write `not = true` in place of `equals`",
            )),
            Json::String(text)
                if self.field.is_some() && (text.starts_with("~/") || text.contains('*')) =>
            {
                Some(Problem::new(format!("`equals` takes `{text}` literally"), "use `matches`"))
            }
            _ => None,
        })
    }

    fn flaw_in_matches(&self) -> Option<Problem> {
        if self.matches.is_some() && one_or_many(&self.matches).is_empty() {
            return Some("`matches` has an empty list".into());
        }
        let names_path =
            |field: &str| ["cwd", "_dir", "_dirs", "path"].iter().any(|end| field.ends_with(end));
        let is_for_path = self.field.as_deref().is_some_and(names_path);
        one_or_many(&self.matches).iter().find_map(|pattern| match pattern.as_str() {
            Some(pattern) => glob::flaw(pattern, is_for_path),
            None => Some("`matches` takes a pattern in quotes, or a list of them".into()),
        })
    }

    fn contradiction(&self) -> Option<Problem> {
        if self.above.zip(self.below).is_some_and(|(above, below)| above >= below) {
            let fix = "for a number outside a range, swap them and add `not = true`";
            return Some(Problem::new("no number is both `above` and `below` these", fix));
        }
        // Which texts a `~` matches is known only once there is a home.
        let needs_home = one_or_many(&self.matches).iter().any(|it| json_text(it).starts_with('~'));
        let passes = |wanted| self.accepts(wanted, None);
        (self.equals.is_some() && !needs_home && !one_or_many(&self.equals).iter().any(passes))
            .then(|| "nothing in `equals` passes the other comparisons".into())
    }

    fn has_limits(&self) -> bool {
        self.above.is_some() || self.below.is_some()
    }

    fn compares(&self) -> bool {
        self.equals.is_some() || self.matches.is_some() || self.has_limits()
    }

    /// A list, such as that of the added folders, is accepted if one of its items is.
    fn accepts(&self, value: &Json, home: Option<&Path>) -> bool {
        let text = json_text(value);
        if !self.compares() {
            return *value != false && !matches!(text.as_str(), "" | "[]" | "{}");
        }
        if let Json::Array(items) = value {
            return items.iter().any(|item| self.accepts(item, home));
        }
        let number = number(value);
        let equals = |wanted: &Json| match wanted.as_f64() {
            Some(wanted) => number == Some(wanted),
            None => text == json_text(wanted),
        };
        let matches = |pattern: &Json| glob::matches(&json_text(pattern), &text, home);
        (self.equals.is_none() || one_or_many(&self.equals).iter().any(equals))
            && (self.matches.is_none() || one_or_many(&self.matches).iter().any(matches))
            && self.above.is_none_or(|limit| number.is_some_and(|number| number > limit))
            && self.below.is_none_or(|limit| number.is_some_and(|number| number < limit))
    }
}

fn one_or_many(value: &Option<Json>) -> &[Json] {
    match value {
        Some(Json::Array(items)) => items,
        one_or_none => one_or_none.as_slice(),
    }
}

fn number(value: &Json) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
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
        let payload = json!({"cwd": harness.home(), "cost": {"usd": 2.0}, "fast": false, "l": [], "tags": ["a", "b"]});
        let cx = harness.clone().payload(payload).context();
        for (condition, expected) in [
            (json!({"field": "cost.usd"}), true),
            (json!({"field": "cost.usd", "equals": 2}), true),
            (json!({"field": "cost.usd", "above": 1, "below": 2}), false),
            (json!({"field": "cost.none", "below": 2}), false),
            (json!({"field": "fast"}), false),
            (json!({"field": "l"}), false),
            (json!({"field": "fast", "equals": false}), true),
            (json!({"field": "cost.usd", "equals": [1, 2]}), true),
            (json!({"field": "cost.usd", "equals": [1, 3]}), false),
            (json!({"field": "tags", "equals": "b"}), true),
            (json!({"field": "cwd", "matches": ["/nowhere/*", "~/*"]}), true),
            (json!({"field": "cwd", "matches": "~/work/*"}), false),
            (json!({"env": "CI", "matches": "t*e"}), true),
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
