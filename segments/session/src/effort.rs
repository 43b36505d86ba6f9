use plimsoll_api::prelude::*;

/// The effort level, with thinking when it is off and fast mode when it is on.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct EffortSegment {}

impl Segment for EffortSegment {
    const NAME: &str = "effort";
    const PRIORITY: u8 = 35;
    const MAY_BLOCK: bool = false;
    const ATTACH: bool = true;
    const FORMAT: &[&str] = &["$all"];
    const VALUES: &[(&str, &str)] = &[
        ("all", "The three below, as far as they are there: `high effort`, then `high`"),
        ("level", "Such as `medium`, then `med`"),
        ("thinking", "`no thinking`, when it is off"),
        ("fast", "`fast`, in fast mode"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let payload = cx.payload();
        let level = Value::from(payload.effort.level.as_deref().map(|level| match level {
            "medium" => Value::from(level).or("med"),
            _ => Span::text(level).with_cut(Cut::End).into(),
        }));
        let no_thinking = || Value::from(Span::muted("no thinking")).or(Span::muted("no think"));
        let thinking = Value::from((payload.thinking.enabled == Some(false)).then(no_thinking));
        let fast =
            Value::from((payload.fast_mode == Some(true)).then(|| Span::warn("fast").routine()));
        let named = payload.effort.level.as_deref().map(|level| {
            [Span::text(level).with_cut(Cut::End), Span::muted(" effort").explaining()]
        });
        let all = Value::join(
            [Value::from(named).or(level.clone()), fast.clone(), thinking.clone()],
            ", ",
        );
        let output = Output::new().set("level", level).set("thinking", thinking).set("fast", fast);
        Ok(Some(output.set("all", all)))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn modes_show_only_when_they_are_not_the_usual() {
        let forms = |level, thinking, fast| {
            let json = json!({"effort": {"level": level}, "thinking": {"enabled": thinking}, "fast_mode": fast});
            Harness::new().payload(json).forms(&EffortSegment {})
        };
        assert_eq!(forms(Some("medium"), true, false), ["medium effort", "medium", "med"]);
        assert_eq!(
            forms(Some("ludicrous"), true, true),
            ["ludicrous effort, fast", "ludicrous, fast"]
        );
        assert_eq!(forms(None, false, false), ["no thinking", "no think"]);
        assert!(forms(None, true, false).is_empty());
    }
}
