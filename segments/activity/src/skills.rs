use plimsoll_api::prelude::*;
use plimsoll_claude::transcript::{Summary, activity};

/// The skills that the main conversation has used, by Claude's choice or as `/name`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SkillsSegment {
    /// How many to list.
    pub max: u8,
}

impl Default for SkillsSegment {
    fn default() -> Self {
        Self { max: 3 }
    }
}

impl Segment for SkillsSegment {
    const NAME: &str = "skills";
    const PRIORITY: u8 = 19;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["max"]);
    const STAND_IN: Option<&str> = Some("skills");
    const ICON: &str = "\u{f0068}";
    const FORMAT: &[&str] = &["skills $list"];
    const VALUES: &[(&str, &str)] = &[
        ("list", "Their names, the latest first"),
        ("last", "The latest alone"),
        ("count", "How often any was used"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(activity(cx).output(|summary| self.show(summary)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(&Summary::sample(cx)))
    }
}

impl SkillsSegment {
    fn show(&self, Summary { skills, .. }: &Summary) -> Option<Output> {
        let last = Span::accent(skills.names.first()?).with_cut(Cut::End);
        let latest = |count| Value::join(skills.names[..count].iter().map(Span::accent), ", ");
        let several = (2..=skills.names.len().min(self.max.into())).rev().map(latest);
        let list = several.fold(Value::default(), Value::or).or(last.clone());
        Some(
            Output::new().set("list", list).set("last", last).set("count", skills.uses.to_string()),
        )
    }
}
