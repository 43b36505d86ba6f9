//! What `plimsoll-api` passes on to segments, and so must keep working from release to release.

pub(crate) mod context;
mod glyphs;
mod job;
mod model;
pub(crate) mod output;
pub mod paths;
pub mod payload;
pub mod process;
pub(crate) mod program;
pub(crate) mod refresh;
pub(crate) mod registry;
mod segment;
mod span;
mod store;
mod style;

pub use context::Context;
pub use glyphs::Glyphs;
pub use job::Job;
pub use model::{CostDoubt, ModelName};
pub use output::{Output, Value};
pub use payload::Payload;
pub use refresh::{Refresh, Refreshed};
pub use registry::Registry;
pub use segment::{ProjectMay, Segment};
pub use span::{Cut, Role, Span};
pub use store::{Lock, Store};
pub use style::{Color, Style};
