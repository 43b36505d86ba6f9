use plimsoll_api::prelude::*;

/// The lines that the session's edits added and removed, once there are any. This is not the git diff.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct LinesSegment {}

impl Segment for LinesSegment {
    const NAME: &str = "lines";
    const PRIORITY: u8 = 25;
    const MAY_BLOCK: bool = false;
    const ICON: &str = "\u{f440}";
    const FORMAT: &[&str] = &["$added $removed"];
    const VALUES: &[(&str, &str)] = &[("added", "Such as `+156`"), ("removed", "Such as `-23`")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let cost = &cx.payload().cost;
        let counts = cost.total_lines_added.zip(cost.total_lines_removed);
        Ok(counts.filter(|&counts| counts != (0, 0)).map(|(added, removed)| {
            Output::new()
                .set("added", units::lines_added(added))
                .set("removed", units::lines_removed(removed))
        }))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::{Harness, json};

    use super::*;

    #[test]
    fn is_hidden_until_something_changed() {
        let forms = |added: Option<u64>, removed: u64| {
            let cost = json!({"total_lines_added": added, "total_lines_removed": removed});
            Harness::new().payload(json!({"cost": cost})).forms(&LinesSegment {})
        };
        assert_eq!(forms(Some(156), 0), ["+156 -0"]);
        assert_eq!(forms(Some(12_345), 23), ["+12345 -23", "+12k -23"]);
        assert!(forms(Some(0), 0).is_empty());
        assert!(forms(None, 23).is_empty());
    }
}
