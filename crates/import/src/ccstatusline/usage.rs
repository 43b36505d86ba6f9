//! The widgets that can be bars: the context, the usage limits and their timers.

use super::widget::Widget;
use crate::draft::{Draft, Part};

#[derive(Clone, Copy, PartialEq)]
enum Display {
    Text,
    /// In brackets, and this wide.
    Progress(u8),
    Slider,
    SliderOnly,
}

pub fn counterpart(widget: &mut Widget, draft: &mut Draft) -> Option<(Part, &'static str)> {
    Some(match widget.kind.as_str() {
        "context-bar" => (context_bar(widget), "blue"),
        "context-percentage" => (context_percent(widget, "Ctx"), "blue"),
        "context-percentage-usable" => {
            draft.note("the \"usable\" context is now Claude Code's own percentage, no longer the tokens over 80% of the window");
            (context_percent(widget, "Ctx(u)").named("context_usable"), "green")
        }
        "session-usage" => (limit(widget, "five_hour", "Session: "), "brightBlue"),
        "weekly-usage" => (limit(widget, "seven_day", "Weekly: "), "brightBlue"),
        "reset-timer" => {
            (timer(widget, "five_hour", "Reset", "$reset").named("five_hour_reset"), "brightBlue")
        }
        "weekly-reset-timer" => (
            timer(widget, "seven_day", "Weekly Reset", "$reset").named("seven_day_reset"),
            "brightBlue",
        ),
        "block-timer" => {
            (timer(widget, "five_hour", "Block", "$elapsed").named("five_hour_elapsed"), "yellow")
        }
        _ => return None,
    })
}

impl Display {
    fn of(widget: &mut Widget) -> Self {
        match widget
            .metadata
            .choice("display", &["time", "progress", "progress-short", "slider", "slider-only"])
        {
            "progress" => Self::Progress(32),
            "progress-short" => Self::Progress(16),
            "slider" => Self::Slider,
            "slider-only" => Self::SliderOnly,
            _ => Self::Text,
        }
    }

    fn format(self, bar: &str, text: &str) -> String {
        match self {
            Self::Text => text.into(),
            Self::SliderOnly => bar.into(),
            _ => format!("({bar} ){text}"),
        }
    }

    fn with_bar(self, part: Part) -> Part {
        match self {
            Self::Text => part,
            Self::Progress(width) => part.with("bar", "brackets").with("bar_width", width),
            Self::Slider | Self::SliderOnly => part.with("bar", "▓░"),
        }
    }
}

/// Unlike the percentage widgets, it goes by the model's window: `68k/1.0M (7%)`.
fn context_bar(widget: &mut Widget) -> Part {
    let display = match Display::of(widget) {
        Display::Text => Display::Progress(16),
        other => other,
    };
    let format = display.format("$window_bar", r"$tokens/$window \($window_percent\)");
    display.with_bar(Part::new("context", widget.labelled("Context: ", &format)))
}

fn context_percent(widget: &mut Widget, label: &str) -> Part {
    let display = match Display::of(widget) {
        Display::Progress(_) => Display::Text,
        other => other,
    };
    let (word, format) = match widget.has("inverse") {
        true => ("Left", display.format("$remaining_bar", "$remaining")),
        false => ("Used", display.format("$bar", "$percent")),
    };
    let format = widget.labelled(&format!("{label} {word}: "), &format);
    display.with_bar(Part::new("context", format).named("context_percent"))
}

fn limit(widget: &mut Widget, window: &'static str, label: &str) -> Part {
    let display = Display::of(widget);
    let format = match widget.has("invert") {
        true => display.format("$remaining_bar", "$remaining"),
        false => display.format("$bar", "$percent"),
    };
    if display == Display::Text {
        widget.metadata.ignore("cursor");
    }
    display.with_bar(Part::limit(window, widget.labelled(label, &format)))
}

fn timer(widget: &mut Widget, window: &'static str, label: &str, time: &str) -> Part {
    let display = Display::of(widget);
    if display != Display::Text {
        let format = display.format("$elapsed_bar", "$elapsed_percent");
        return display
            .with_bar(Part::limit(window, widget.labelled(&format!("{label} "), &format)));
    }
    let is_on_the_clock = widget.has("absolute");
    widget.metadata.ignore(if is_on_the_clock { "invert" } else { "invert timezone locale" });
    let time_format = (is_on_the_clock && widget.has("hour12")).then_some("%-I:%M %p");
    let part = Part::limit(window, widget.labelled(&format!("{label}: "), time));
    part.with("clock", is_on_the_clock).with("time_format", time_format)
}
