//! What a theme's segments will ask of a working tree, so that one look serves them all.

use std::sync::{Arc, Mutex, PoisonError};

use plimsoll_api::Context;
use plimsoll_api::schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::counts::{Against, WantedDiffs};

/// When to keep a server running, which hears of changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(crate = "plimsoll_api::schemars")]
#[serde(rename_all = "lowercase")]
pub enum Watch {
    /// Only for a large or slow repository.
    #[default]
    Auto,
    /// In every repository.
    Always,
    /// In none.
    Never,
}

/// What a segment needs.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub(crate) watch: Watch,
    pub(crate) diffs: WantedDiffs,
}

impl Needs {
    /// The status, and perhaps a diff.
    pub fn new(watch: Watch, diff: Option<Against>) -> Self {
        Self { watch, diffs: Against::ALL.map(|against| diff == Some(against)) }
    }

    /// Adds them to those of the render's other segments, and returns them all.
    pub fn announce(self, cx: &Context) -> Self {
        let all: Arc<Mutex<Self>> = cx.shared(Mutex::default);
        let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
        if all.watch == Watch::Auto || self.watch == Watch::Never {
            all.watch = self.watch;
        }
        all.diffs = std::array::from_fn(|index| all.diffs[index] || self.diffs[index]);
        *all
    }
}
