//! Claude-hud's colours, as style words.

use plimsoll_api::Span;
use plimsoll_theme::is_hex_color;

use crate::draft::Draft;
use crate::options::Options;

const NAMED: [(&str, &str); 8] = [
    ("dim", "dimmed"),
    ("red", "red"),
    ("green", "green"),
    ("yellow", "yellow"),
    ("magenta", "purple"),
    ("cyan", "cyan"),
    ("brightBlue", "bright-blue"),
    ("brightMagenta", "bright-purple"),
];

pub struct Colors {
    pub model: String,
    pub project: String,
    pub git: String,
    pub branch: String,
    pub custom: String,
}

impl Colors {
    /// Those of levels and labels become the theme's styles.
    pub fn read(mut options: Options, draft: &mut Draft) -> Self {
        let mut character = |key, usual: &str| {
            let is_one = |text: &String| Span::text(text).as_str().chars().count() == 1;
            options.text(key).filter(is_one).unwrap_or(usual.into())
        };
        let bar = character("barFilled", "█") + &character("barEmpty", "░");
        draft.set_layout("bar", if bar == "█░" { "blocks" } else { &bar });

        // The role, the key that colours it, its usual colour there, and its style here.
        for (role, key, usual, ours) in [
            ("muted", "label", "dimmed", "dimmed"),
            ("ok", "context", "green", "green"),
            ("warn", "warning", "yellow", ""),
            ("critical", "critical", "red", ""),
            ("rate_limits.ok", "usage", "bright-blue", ""),
            ("rate_limits.warn", "usageWarning", "bright-purple", ""),
        ] {
            let words = style(&mut options, key, usual, draft);
            if words != ours {
                draft.set_style(role, words);
            }
        }
        // The model and the folder are not bold there.
        draft.set_style("accent", "cyan");
        let mut style = |key, usual| style(&mut options, key, usual, draft);
        let colors = Self {
            model: style("model", "cyan"),
            project: style("project", "yellow"),
            git: style("git", "purple"),
            branch: style("gitBranch", "cyan"),
            custom: style("custom", "208"),
        };
        options.lose_the_rest(draft);
        colors
    }
}

fn style(options: &mut Options, key: &str, usual: &str, draft: &mut Draft) -> String {
    let index = options.number(key).map(|index| index.to_string());
    let Some(color) = index.or_else(|| options.text(key)) else { return usual.into() };
    if let Some((_, ours)) = NAMED.iter().find(|(theirs, _)| *theirs == color) {
        return (*ours).into();
    }
    if color.parse::<u8>().is_ok() || is_hex_color(&color) {
        return color.to_lowercase();
    }
    draft.lose(format!("the unknown colour `{color}`"));
    usual.into()
}
