use plimsoll_api::prelude::*;

use crate::platform;

const GIB: u64 = 1 << 30;

/// How much of the machine's memory is in use.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RamSegment {}

impl Segment for RamSegment {
    const NAME: &str = "ram";
    const PRIORITY: u8 = 15;
    const ICON: &str = "\u{efc5}";
    const FORMAT: &[&str] = &["RAM $used[/](muted)$total", "RAM $percent"];
    const VALUES: &[(&str, &str)] = &[
        (
            "used",
            "In GiB: `12.4G`. It is what is not available, or on macOS what is active or wired",
        ),
        ("total", "All that the machine has, even in a container that may use less"),
        ("percent", "How much is used"),
        ("bar", "The same as a bar"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(Some(output(cx, platform::used_and_total_ram()?)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(Some(output(cx, (25 * GIB / 2, 32 * GIB))))
    }
}

fn output(cx: &Context, (used, total): (u64, u64)) -> Output {
    let in_gib = |bytes: u64| format!("{:.1}G", bytes as f64 / GIB as f64);
    let (percent, total) = (used as f64 * 100.0 / total as f64, in_gib(total));
    Output::new()
        .set("used", Span::text(in_gib(used)).with_room(total.len() as u8))
        .set("total", Span::muted(total))
        .set("percent", units::Decimals::USUAL.percent_span(percent, Role::Text))
        .set("bar", units::bar(percent, 10, Role::Text, cx.glyphs()))
}
