//! Phrases that several subcommands print.

use plimsoll_theme::Override;

use super::Call;

/// Such as "`a`, `b` and `c`".
pub fn name_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed(names.into_iter().map(|name| format!("`{}`", name.as_ref().escape_debug())).collect())
}

/// The keys that override a preset, as part of a sentence.
pub fn key_list<'a>(keys: impl IntoIterator<Item = &'a Override>) -> String {
    let phrase = |key: &Override| {
        let part = if key.is_by_colors_alone() { "colours in " } else { "" };
        format!("{part}`{}`", key.name())
    };
    listed(keys.into_iter().map(phrase).collect())
}

fn listed(items: Vec<String>) -> String {
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// A command to suggest, for the same theme as this one.
pub fn command(call: &Call, arguments: &str) -> String {
    let theme = call.theme.map(|theme| shlex::try_quote(theme).unwrap_or_default());
    let theme = theme.map(|theme| format!(" --theme {theme}")).unwrap_or_default();
    format!("`plimsoll {arguments}{theme}`")
}
