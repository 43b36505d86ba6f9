//! How many decimals each widget's numbers have: its usual count, or what `numberFormat` says.

use plimsoll_api::units::Decimals;

use super::widget::Widget;
use crate::draft::{Draft, Part};
use crate::options::Options;

/// The kinds of number that `numberFormat` has a key for, and that have decimals here too.
const KINDS: [&str; 4] = ["token", "speed", "percent", "cost"];

#[derive(Clone, Copy)]
enum Digits {
    Usual,
    Exactly(u8),
}

/// The formats for all widgets, each of which overrules a widget's own.
pub struct Numbers(Vec<(&'static str, Digits)>);

impl Numbers {
    pub fn read(mut options: Options, draft: &mut Draft) -> Self {
        let mut formats = Vec::new();
        for kind in KINDS {
            if options.has(kind) {
                formats.push((kind, Digits::read(options.table(kind), draft)));
            }
        }
        options.lose_the_rest(draft);
        Self(formats)
    }

    /// Gives the widget's segment the options for the numbers that its format has.
    pub fn apply(&self, part: Part, widget: &mut Widget, draft: &mut Draft) -> Part {
        let has = |words: &[&str]| words.iter().any(|word| part.format().contains(word));
        let has_percent = has(&["percent", "$remaining", "ratio"]);
        // The option, the kind of number, and the usual count of decimals there.
        let options: &[(&str, &str, u8)] = match part.kind {
            "context" if has(&["$window_percent"]) => {
                &[("token_decimals", "token", 0), ("decimals", "percent", 0)]
            }
            "context" if part.format().ends_with("$window_bar") => &[],
            "last_turn" => &[("token_decimals", "token", 1), ("decimals", "percent", 1)],
            "context" if has(&["$tokens", "$window"]) => &[("token_decimals", "token", 1)],
            "context" | "rate_limits" | "prompt_cache" if has_percent => {
                &[("decimals", "percent", 1)]
            }
            "tokens" if has(&["speed"]) => &[("decimals", "speed", 1)],
            "tokens" => &[("decimals", "token", 1)],
            "cost" => &[("decimals", "cost", 2)],
            _ => return part,
        };
        let own = Digits::read(widget.fields.table("numberFormat"), draft);
        options.iter().fold(part, |part, &(option, kind, usual)| {
            let for_all = self.0.iter().find(|(other, _)| *other == kind);
            let digits = match for_all.map_or(own, |&(_, digits)| digits) {
                Digits::Usual => usual,
                Digits::Exactly(digits) => digits,
            };
            let is_our_default = matches!((kind, digits), ("percent", 0) | ("cost", 2));
            part.with(option, (!is_our_default).then_some(digits))
        })
    }
}

impl Digits {
    fn read(mut format: Options, draft: &mut Draft) -> Self {
        let digits = format.number("decimals").map(|digits| (digits as u8).min(Decimals::MAX));
        let style = format.choice("style", &["precise", "compact", "whole"]);
        if style == "compact" {
            draft.note("numbers in the `compact` style keep their zeros after the point");
        }
        format.lose_the_rest(draft);
        if style == "whole" { Self::Exactly(0) } else { digits.map_or(Self::Usual, Self::Exactly) }
    }
}
