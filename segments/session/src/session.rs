use plimsoll_api::prelude::*;

/// The session's name, or else the start of its id.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct SessionSegment {}

impl Segment for SessionSegment {
    const NAME: &str = "session";
    const PRIORITY: u8 = 25;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f0b79}";
    const FORMAT: &[&str] = &["$name"];
    const VALUES: &[(&str, &str)] = &[
        ("name", "From `--name`, `/rename` or the generated title, else the short id"),
        ("short_id", "The first eight characters of the id"),
        ("id", "The whole id, as `claude --resume` takes it"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let payload = cx.payload();
        let id = payload.session_id.as_deref();
        let short_id = id.map(|id| Span::muted(id.chars().take(8).collect::<String>()));
        let name = payload.session_name.as_ref().map(|name| Span::text(name).with_cut(Cut::End));
        let output = Output::new()
            .set("name", name.or(short_id.clone()))
            .set("short_id", short_id)
            .set("id", id.map(Span::muted));
        Ok(Some(output))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn the_id_stands_in_for_a_name() {
        let forms = |name| {
            let payload = json!({"session_id": "7f3a9c2e-5b1d", "session_name": name});
            Harness::new().payload(payload).forms(&SessionSegment {})
        };
        assert_eq!(forms(Some("Fix the\ntides")), ["Fix the tides"]);
        assert_eq!(forms(None), ["7f3a9c2e"]);
        assert!(Harness::new().forms(&SessionSegment {}).is_empty());
    }
}
