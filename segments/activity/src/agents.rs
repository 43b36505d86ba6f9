use plimsoll_api::prelude::*;
use plimsoll_claude::transcript::{Agent, Summary, activity};

/// The subagents and teammates that are at work, in the foreground, the background or a workflow, and for how long.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentsSegment {
    /// How many to list. The rest are counted.
    pub max: u8,
}

impl Default for AgentsSegment {
    fn default() -> Self {
        Self { max: 3 }
    }
}

impl Segment for AgentsSegment {
    const NAME: &str = "agents";
    const PRIORITY: u8 = 32;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["max"]);
    const STAND_IN: Option<&str> = Some("agents");
    const ICON: &str = "\u{f06a9}";
    const FORMAT: &[&str] = &["$list", "$count $noun( $longest)", "$count $noun"];
    const VALUES: &[(&str, &str)] = &[
        ("list", "Each one's type or name, task and time, then without the task"),
        ("count", "How many are running"),
        ("noun", "`agent` or `agents`, to suit the count"),
        ("longest", "For how long the oldest has run"),
    ];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(activity(cx).output(|summary| self.show(cx, summary)))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.show(cx, &Summary::sample(cx)))
    }
}

impl AgentsSegment {
    fn show(&self, cx: &Context, summary: &Summary) -> Option<Output> {
        let agents = summary.working_agents();
        let time = |agent: &Agent| {
            Value::from(agent.started.elapsed(cx).map(|time| units::ticking(time, Role::Muted)))
        };
        let longest = time(agents.first()?);
        let (listed, others) = agents.split_at(agents.len().min(self.max.into()));
        let listed = listed.iter().map(|agent| {
            let kind = Value::from(Span::accent(&agent.kind));
            Value::join([kind.clone(), agent.task.as_str().into(), time(agent)], " ")
                .or(Value::join([kind, time(agent)], " "))
        });
        let more = (!others.is_empty()).then(|| Span::accent(format!("+{}", others.len())));
        let list = Value::join([Value::join(listed, ", "), more.into()], " ");
        let output = Output::new().set("list", list).set("longest", longest);
        let noun = if agents.len() == 1 { "agent" } else { "agents" };
        Some(output.set("count", Span::accent(agents.len().to_string())).set("noun", noun))
    }
}
