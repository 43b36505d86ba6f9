//! What a segment of the Plimsoll status line is written against.
//!
//! A segment is a struct of options that implements [`Segment`]. It reads a [`Context`] and
//! returns an [`Output`]: named values of plain text. Plimsoll turns those into forms, styles
//! them by the user's theme and fits them into the terminal.
//!
//! ```
//! use plimsoll_api::prelude::*;
//! use plimsoll_api::testing::{Harness, json};
//!
//! /// How many lines the session has added.
//! #[derive(Default, Serialize, Deserialize, JsonSchema)]
//! #[serde(crate = "plimsoll_api::serde")]
//! #[schemars(crate = "plimsoll_api::schemars")]
//! struct Added {
//!     /// Stay hidden below this many lines.
//!     minimum: u64,
//! }
//!
//! impl Segment for Added {
//!     const NAME: &str = "added";
//!     const FORMAT: &[&str] = &["$count lines added", "+$count"];
//!     const VALUES: &[(&str, &str)] = &[("count", "Lines added so far")];
//!
//!     fn render(&self, cx: &Context) -> Result<Option<Output>> {
//!         let lines = cx.payload().cost.total_lines_added.filter(|&n| n >= self.minimum);
//!         Ok(lines.map(|n| Output::new().set("count", Span::ok(n.to_string()))))
//!     }
//! }
//!
//! /// What `plimsoll add` calls.
//! pub fn register(registry: &mut Registry) {
//!     registry.segment::<Added>();
//! }
//!
//! let harness = Harness::new().payload(json!({"cost": {"total_lines_added": 12}}));
//! assert_eq!(harness.forms(&Added::default()), ["12 lines added", "+12"]);
//! ```
//!
//! The two `crate` attributes use the [`serde`] and [`schemars`] that are re-exported here. A crate
//! that depends on those itself, as the one that `plimsoll new` writes does, leaves them out.
//!
//! | To | See |
//! |---|---|
//! | Read the session | [`Context::payload`], [`Context::field`], [`Context::branch`] |
//! | Give text a meaning, a link or a narrower wording | [`Span`], [`Role`], [`Value`] |
//! | Write numbers as the other segments do | [`units`] |
//! | Run a quick program | [`Context::run`] |
//! | Show a slow value, refreshed in the background | [`Context::refreshed`], [`Interval`] |
//! | Do other work in the background | [`Job`], [`Store`] |
//! | Test it | [`testing::Harness`] |

mod interval;
pub mod testing;
pub mod units;

pub use anyhow::{self, Error, Result, bail};
pub use interval::Interval;
pub use jiff;
pub use plimsoll_core::promised::{
    Color, Context, CostDoubt, Cut, Glyphs, Job, Lock, ModelName, Output, Payload, ProjectMay,
    Refresh, Refreshed, Registry, Role, Segment, Span, Store, Style, Value, paths, payload,
    process,
};
pub use schemars;
pub use serde;
pub use serde_json;

/// Everything that a typical segment needs.
pub mod prelude {
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};

    pub use crate::{
        Context, Cut, Glyphs, Interval, Output, ProjectMay, Registry, Result, Role, Segment, Span,
        Value, bail, units,
    };
}
