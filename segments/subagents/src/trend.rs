use plimsoll_api::prelude::*;

/// In `subagent_row`: a sparkline of how fast the subagent's tokens grow. Flat means that it is waiting.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskTrendSegment {
    /// The most cells to take. Claude Code sends enough for 15.
    pub width: u8,
}

impl Default for TaskTrendSegment {
    fn default() -> Self {
        Self { width: 8 }
    }
}

impl Segment for TaskTrendSegment {
    const NAME: &str = "task_trend";
    const PRIORITY: u8 = 20;
    const PROJECT_MAY: ProjectMay = ProjectMay::Set(&["width"]);
    const MAY_BLOCK: bool = false;
    const ATTACH: bool = true;
    const FORMAT: &[&str] = &["$sparkline"];
    const VALUES: &[(&str, &str)] =
        &[("sparkline", "The growth between samples, which are about five seconds apart")];

    fn render(&self, cx: &Context) -> Result<Option<Output>> {
        let samples = cx.field("task.tokenSamples").and_then(|samples| samples.as_array());
        let samples: Vec<_> = samples.into_iter().flatten().filter_map(|n| n.as_u64()).collect();
        // Before its first reply there is no growth to draw.
        if samples.iter().all(|&tokens| tokens == 0) {
            return Ok(None);
        }
        let recent = &samples[samples.len().saturating_sub(usize::from(self.width) + 1)..];
        let steps = recent.windows(2).map(|pair| pair[1].saturating_sub(pair[0]) as f64);
        let highest = steps.clone().fold(1.0, f64::max);
        let levels = cx.glyphs().pick(
            ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'],
            ['_', '.', '.', '-', '-', '=', '=', '#'],
        );
        let line: String =
            steps.map(|step| levels[(step / highest * 7.0).ceil() as usize]).collect();
        Ok(Some(Output::new().set("sparkline", Span::accent(line))))
    }
}

#[cfg(test)]
mod tests {
    use plimsoll_api::testing::json;

    use super::*;
    use crate::task;

    #[test]
    fn only_no_growth_is_flat() {
        let forms = |samples: &[u64], width| {
            task::harness(json!({"tokenSamples": samples})).forms(&TaskTrendSegment { width })
        };
        assert_eq!(forms(&[0, 700, 701, 701, 1001, 20], 8), ["█▂▁▄▁"]);
        assert_eq!(forms(&[0, 700, 701, 701], 2), ["█▁"]);
        assert_eq!(forms(&[5, 5, 5], 8), ["▁▁"]);
        assert!(forms(&[5], 8).is_empty());
    }
}
