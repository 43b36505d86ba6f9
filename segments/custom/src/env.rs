use plimsoll_api::prelude::*;

/// An environment variable, as Claude Code has it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EnvSegment {
    /// The variable's name, such as `AWS_PROFILE`.
    pub variable: String,
    /// What to show while it is unset or empty. Without this, the segment is hidden.
    pub default: Option<String>,
}

impl EnvSegment {
    fn value(&self, cx: &Context) -> Option<String> {
        cx.env(&self.variable).or_else(|| self.default.clone())
    }
}

fn output(value: String) -> Output {
    Output::new().set("value", Span::accent(value).with_cut(Cut::Middle))
}

impl Segment for EnvSegment {
    const NAME: &str = "env";
    const PRIORITY: u8 = 40;
    const MAY_BLOCK: bool = false;
    const FORMAT: &[&str] = &["$value"];
    const VALUES: &[(&str, &str)] = &[("value", "The variable's value")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        Ok(self.value(cx).map(output))
    }

    fn sample(&self, cx: &Context) -> Result<Option<Output>> {
        let name = if self.variable.is_empty() { "AWS_PROFILE" } else { &self.variable };
        Ok(Some(output(self.value(cx).unwrap_or_else(|| format!("<{name}>")))))
    }

    fn validate(&self) -> Result<()> {
        if self.variable.is_empty() || self.variable.contains(['$', '=']) {
            bail!("it needs `variable`: a name alone, such as \"AWS_PROFILE\"");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::Harness;

    use super::*;

    #[test]
    fn an_unset_or_empty_variable_gives_the_default_or_nothing() {
        let stage = |default: Option<&str>| EnvSegment {
            variable: "STAGE".into(),
            default: default.map(str::to_owned),
        };
        let with = |value| Harness::new().env("STAGE", value);
        assert_eq!(with("prod\n1").forms(&stage(Some("dev"))), ["prod 1"]);
        assert_eq!(with("").forms(&stage(Some("dev"))), ["dev"]);
        assert!(Harness::new().forms(&stage(None)).is_empty());
    }
}
