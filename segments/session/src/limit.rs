//! A usage limit, and the ways to say how it stands.

use std::time::Duration;

use plimsoll_api::prelude::*;
use plimsoll_api::units::Decimals;

/// A limit that is known and current.
pub struct Limit {
    pub label: String,
    pub used: f64,
    pub decimals: Decimals,
    pub role: Role,
    /// For a spend limit: `$209/$200`.
    pub amounts: Option<Span>,
    pub reset: Option<Reset>,
    /// How long until it is full, if it is running out.
    pub full_in: Option<Duration>,
    /// How long its window has run, and the percentage of the window that this is.
    pub elapsed: Option<(Duration, f64)>,
}

pub struct Reset {
    /// What leads to the time in a sentence.
    pub words: &'static str,
    pub time: Span,
    /// A countdown of several days, without its hours.
    pub in_days: Option<String>,
}

impl Limit {
    pub fn percent(&self) -> Span {
        self.decimals.percent_span(self.used, self.role)
    }

    pub fn with_what_is_left_and_elapsed(&self, output: Output, glyphs: Glyphs) -> Output {
        let percent = |share, role| self.decimals.percent_span(share, role);
        let left = (100.0 - self.decimals.round_percent(self.used)).max(0.0);
        let output = output
            .set("remaining", percent(left, self.role))
            .set("remaining_bar", units::bar(100.0 - self.used, 10, self.role, glyphs));
        let Some((time, share)) = self.elapsed else { return output };
        output
            .set("elapsed", units::ticking(time, Role::Text))
            .set("elapsed_percent", percent(share, Role::Text))
            .set("elapsed_bar", units::bar(share, 10, Role::Text, glyphs))
    }

    /// When it will be full, after these words, and no finer than such a guess can be.
    pub fn forecast(&self, words: &str) -> Option<Span> {
        let time = self.full_in?;
        let hours = time.as_secs() / 3600;
        let about = whole_days(time).unwrap_or_else(|| match hours {
            6.. => format!("{hours}h"),
            _ => units::duration(time),
        });
        let role = if self.role == Role::Ok { Role::Warn } else { self.role };
        Some(Span::new(format!("{words}~{about}"), role))
    }

    /// Widest first: `5h 24% used, resets in 2h29m`, `5h 24% ↻2h29m`, `5h 24%`.
    pub fn wordings(&self, glyphs: Glyphs) -> Value {
        let bare = Value::from([Span::text(format!("{} ", self.label)), self.percent()]);
        let said = |facts: Vec<Value>| Value::join([bare.clone()].into_iter().chain(facts), " ");
        let comma = Span::muted(", ");
        let reset = || self.reset.as_ref().map(|reset| marked(reset.time.clone(), glyphs));
        let outlook =
            Value::join_with([self.forecast("full in ").into(), Value::from(reset())], &comma);

        let mut wordings = said(vec![self.in_a_sentence(&comma)]);
        if self.amounts.is_some() {
            wordings = wordings.or(said(vec![self.amounts.clone().into(), outlook.clone()]));
        }
        wordings = wordings.or(said(vec![outlook]));
        // A mild forecast has only the room that is left, so it can do with less.
        if self.full_in.is_some() && self.role != Role::Critical {
            let reset_in_days = self.reset.as_ref().and_then(|reset| {
                Some(marked(reset.time.with_text(reset.in_days.as_ref()?).with_room(0), glyphs))
            });
            let has_days = reset_in_days.is_some();
            let short = vec![self.forecast("full ").into(), reset_in_days.or_else(reset).into()];
            wordings = wordings.or(said(short));
            if !has_days {
                wordings = wordings.or(said(vec![reset().into()]));
            }
        }
        wordings.or(bare.clone())
    }

    fn in_a_sentence(&self, comma: &Span) -> Value {
        let word = |text: &str| Span::muted(text).explaining();
        let used = Value::from(self.amounts.clone().unwrap_or(word("used")));
        // Alone, `full` could be taken for replenished.
        let forecast = self.forecast("full in ").map(|forecast| [word("limit "), forecast]);
        let reset = self.reset.as_ref().map(|reset| [word(reset.words), reset.time.clone()]);
        Value::join_with([used, forecast.into(), reset.into()], comma)
    }
}

/// `None` below two days, where the hours matter.
pub fn whole_days(time: Duration) -> Option<String> {
    let days = time.as_secs() / 86_400;
    (days >= 2).then(|| format!("{days}d"))
}

/// A time, as that of a reset.
fn marked(time: Span, glyphs: Glyphs) -> Vec<Span> {
    let [before, after] = glyphs.pick(["↻", ""], ["(", ")"]);
    let mark = |text| Span::new(text, time.role()).routine();
    vec![mark(before), time.clone(), mark(after)]
}
