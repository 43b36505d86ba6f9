//! Checks the field that a `when` tests against what Claude Code is known to send.

use plimsoll_api::Payload;
use plimsoll_theme::{Problem, Theme, When};
use serde_json::{Value as Json, json};

use super::current_project;
use super::wording::name_list;
use crate::App;
use crate::render::last;
use crate::render::session::Session;

/// The fields that hold one of a few words.
const CHOICES: [(&str, &[&str]); 3] = [
    ("effort.level", &["low", "medium", "high", "xhigh", "max"]),
    ("pr.review_state", &["approved", "pending", "changes_requested", "draft"]),
    ("vim.mode", &["NORMAL", "INSERT", "VISUAL", "VISUAL LINE"]),
];

/// What is wrong with the fields that the theme's conditions test.
#[derive(Default)]
pub struct FieldFindings {
    /// Comparisons that the field's type or range rules out.
    pub mistakes: Vec<String>,
    /// Fields that nobody has seen. They are no mistake, as a later Claude Code may send them.
    pub advice: Vec<String>,
}

pub fn check(app: &App, theme: &Theme) -> FieldFindings {
    let mut findings = FieldFindings::default();
    let mut conditions = theme
        .segments()
        .filter_map(|placed| Some((&placed.name, placed.when.as_ref()?)))
        .peekable();
    if conditions.peek().is_none() {
        return findings;
    }
    let last =
        current_project().ok().and_then(|it| last::recall(&app.folders.profile_cache(), &it.dir));
    let sessions = last.map(|last| last.session).into_iter().chain([Session::fullest_sample(app)]);
    let seen: Vec<_> = sessions.flat_map(|session| fields("", session.json)).collect();

    for (segment, when) in conditions {
        let Some(path) = &when.field else { continue };
        let subject = format!("the `when` of {}", name_list([segment]));
        let in_sessions = seen.iter().find(|(other, _)| other == path).map(|(_, it)| it.clone());
        if let Some((_, words)) = CHOICES.iter().find(|(field, _)| field == path) {
            // A later Claude Code may send another word, which its sessions then show.
            let mut possible =
                words.iter().copied().chain(in_sessions.iter().flat_map(Json::as_str));
            if !possible.any(|word| when.accepts_text(word)) {
                let (field, words) =
                    (name_list([path]), name_list(*words).replace(" and ", " or "));
                findings.mistakes.push(format!("No value passes {subject}: {field} is {words}."));
            }
            continue;
        }
        match in_sessions.or_else(|| example_by_type(path)) {
            Some(_) if is_out_of_range(when, path) => findings.mistakes.push(format!(
                "No value passes {subject}: {} never gets that high or low.",
                name_list([path])
            )),
            Some(example) if when.suits_type_of(&example) => {}
            Some(example) => findings.mistakes.push(format!(
                "No value passes {subject}: {} is {}.",
                name_list([path]),
                type_name(&example)
            )),
            None => {
                let known = seen.iter().map(|(path, _)| path.as_str());
                let problem = Problem::slip("field", path, known)
                    .or_fix("`plimsoll explain --payload` prints those of your session.");
                findings.advice.push(format!("{subject} tests an {problem}"));
            }
        }
    }
    findings
}

/// Every field that has a value, tables included, by its dotted path.
fn fields(prefix: &str, json: Json) -> Vec<(String, Json)> {
    let Json::Object(table) = json else { return Vec::new() };
    let with_inner = |(key, value): (String, Json)| {
        let path = format!("{prefix}{key}");
        let inner = fields(&format!("{path}."), value.clone());
        [(path, value)].into_iter().chain(inner)
    };
    table.into_iter().flat_map(with_inner).filter(|(_, value)| !value.is_null()).collect()
}

/// Whether [`Payload`] knows the field, and takes this value for a sound one.
fn is_read(path: &str, value: &Json) -> bool {
    let read = |value: &Json| {
        let nest = |inner, key: &str| match key.parse::<usize>() {
            Ok(_) => json!([inner]),
            Err(_) => json!({ key: inner }),
        };
        Payload::from(&path.rsplit('.').fold(value.clone(), nest))
    };
    read(value) != read(&Json::Null)
}

/// For a field that not every session has: a value that it could have.
fn example_by_type(path: &str) -> Option<Json> {
    let epoch_seconds = json!(2_000_000_000);
    let table = json!({"name": "text", "used_percentage": 1, "causes": ["text"]});
    let examples = [json!("text"), json!(true), json!(1), epoch_seconds, json!(["text"]), table];
    examples.into_iter().find(|example| is_read(path, example))
}

/// Whether `above` and `below` leave only numbers that the field cannot have, as a ratio above 50.
fn is_out_of_range(when: &When, path: &str) -> bool {
    let Some(example) = example_by_type(path).as_ref().and_then(Json::as_f64) else { return false };
    let lowest = when.above.map_or(f64::MIN, f64::next_up);
    let highest = when.below.map_or(f64::MAX, f64::next_down);
    let nearest_that_passes = example.max(lowest).min(highest);
    !is_read(path, &json!(nearest_that_passes))
}

fn type_name(example: &Json) -> &'static str {
    match example {
        Json::Bool(_) => "true or false",
        Json::Number(_) => "a number",
        Json::Array(_) => "a list of texts",
        Json::Object(_) => "a table of other fields",
        Json::String(_) | Json::Null => "text",
    }
}
