//! The framework's side of the API: what Plimsoll itself uses to build and run segments.
//! Segments do not need it, and it may change in any release.

#![doc(hidden)]

mod file;
mod folders;
mod format;
mod json;
mod kind;
pub mod options;
mod system;
mod worker;

pub use file::read_text;
pub use folders::Folders;
pub use format::{Form, Format, forms, plain_text};
pub use json::{parse_json, parse_payload};
pub use kind::{Configured, SegmentKind, schema_of};
pub(crate) use system::System;
pub use system::{Mode, Setup};
pub use worker::{WORKER_ARGUMENT, work};
