//! A payload, with where and when it came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow};
use plimsoll_api::Glyphs;
use plimsoll_claude::plugin;
use plimsoll_core::{Mode, RenderSetup, parse_payload, read_text};
use serde_json::{Value as Json, json};

use super::input;
use crate::App;

/// The moment for which `sample.json` is written.
const SAMPLE_TIME: u64 = 1_800_014_400;

#[derive(Clone)]
pub struct Session {
    pub json: Json,
    pub mode: Mode,
    pub now: SystemTime,
    /// Why there is no payload.
    pub problem: Option<String>,
}

impl Session {
    /// What Claude Code is sending now.
    pub fn live() -> Self {
        let (mut json, problem) = match input::from_stdin() {
            Ok(json) => (json, None),
            Err(problem) => (json!({}), Some(problem)),
        };
        let (now, report) = (now(), std::env::var(plugin::REPORT_VARIABLE));
        if let Some(facts) = report.ok().and_then(|report| plugin::facts(&report, &json, now)) {
            json["plugin"] = facts;
        }
        Self { json, mode: Mode::Live, now, problem }
    }

    /// A payload that was saved earlier.
    pub fn replay(json: Json) -> Self {
        Self { json, mode: Mode::Replay, now: now(), problem: None }
    }

    pub fn from_file(path: &Path) -> Result<Self> {
        let read = || {
            let text = read_text(path, input::MAX_BYTES as u64)?;
            parse_payload(text.as_bytes()).map_err(|problem| anyhow!(problem))
        };
        read().map(Self::replay).with_context(|| format!("cannot use {}", path.display()))
    }

    /// A made-up session in which the segments of the line have something to show.
    pub fn sample(app: &App) -> Self {
        let mut sample = Self::fullest_sample(app);
        sample.json["task"].take();
        sample.json["sample_profile"].take();
        sample
    }

    /// The same with a subagent's task and a profile, so that every segment has.
    pub fn fullest_sample(app: &App) -> Self {
        let mut json: Json =
            serde_json::from_str(include_str!("sample.json")).expect("the sample is JSON");
        let project = app.folders.home.as_deref().unwrap_or(Path::new("/")).join("harbour");
        json["workspace"]["project_dir"] = project.to_string_lossy().into();
        json["workspace"]["current_dir"] = project.join("src").to_string_lossy().into();
        Self { json, mode: Mode::Sample, now: at(SAMPLE_TIME), problem: None }
    }

    /// What segments see of it.
    pub fn into_context(self, deadline: Instant, glyphs: Glyphs) -> plimsoll_api::Context {
        let mut setup = RenderSetup::new(self.json, self.mode, self.now, deadline);
        setup.glyphs = glyphs;
        if self.mode != Mode::Sample {
            setup.branch = Arc::new(plimsoll_git::branch);
        }
        setup.into()
    }

    /// `dark` or `light`, if the plugin has said which Claude Code's theme is.
    pub fn appearance(&self) -> Option<String> {
        self.json["plugin"]["appearance"].as_str().map(str::to_owned)
    }

    /// The folder whose `.claude` applies.
    pub fn project_dir(&self) -> Option<PathBuf> {
        let workspace = &self.json["workspace"];
        let folders = [&workspace["project_dir"], &workspace["current_dir"], &self.json["cwd"]];
        let folder = folders.into_iter().filter_map(Json::as_str).find(|text| !text.is_empty());
        folder.filter(|_| self.mode != Mode::Sample).map(PathBuf::from)
    }
}

/// `PLIMSOLL_NOW` stops the clock, to replay a recording as it was.
fn now() -> SystemTime {
    let fixed = std::env::var("PLIMSOLL_NOW").ok().and_then(|text| text.parse::<u32>().ok());
    fixed.map_or_else(SystemTime::now, |seconds| at(seconds.into()))
}

fn at(epoch_seconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(epoch_seconds)
}
