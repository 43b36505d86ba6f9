use std::time::Duration;

use plimsoll_api::prelude::*;

/// How long the session has run, and how much of that it waited for the API.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ElapsedSegment {}

impl Segment for ElapsedSegment {
    const NAME: &str = "duration";
    const PRIORITY: u8 = 20;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f051b}";
    const FORMAT: &[&str] = &["$wall( [api](muted) $api)", "$wall"];
    const VALUES: &[(&str, &str)] = &[
        ("wall", "Time since the session began, not counting the gap before a resume"),
        ("api", "Time spent waiting for the API, once there is a second of it"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let cost = &cx.payload().cost;
        let text = |milliseconds| units::ticking(Duration::from_millis(milliseconds), Role::Text);
        let Some(wall) = cost.total_duration_ms.map(text) else { return Ok(None) };
        let api = cost.total_api_duration_ms.filter(|&ms| ms >= 1000).map(text);
        Ok(Some(
            Output::new().set("wall", wall).set("api", api.map(|api| api.with_role(Role::Muted))),
        ))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn shows_wall_time_and_then_api_time() {
        let forms = |wall: i64, api: i64| {
            let cost = json!({"total_duration_ms": wall, "total_api_duration_ms": api});
            Harness::new().payload(json!({"cost": cost})).forms(&ElapsedSegment {})
        };
        assert_eq!(forms(2_520_000, 540_000), ["42m api 9m", "42m"]);
        assert_eq!(forms(6030, 38), ["6s"]);
        assert!(forms(-1, 540_000).is_empty());
    }
}
