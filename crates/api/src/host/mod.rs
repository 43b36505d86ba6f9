//! The framework's side of the API: what Plimsoll itself uses to build and run segments.
//! Segments do not need it, and it may change in any release.

#![doc(hidden)]

pub(crate) mod children;
mod file;
mod folders;
mod format;
mod json;
mod kind;
pub mod options;
mod stamp;
mod system;
mod user_file;
mod worker;

pub use children::{end_children, exit};
pub use file::{
    absolute_entries, expand_home, find_program, if_present, read_text, read_text_if_present,
    read_versioned,
};
pub use folders::Folders;
pub use format::{Form, Format, forms, forms_or_mark, plain_text};
pub use json::{parse_json, parse_payload};
pub use kind::{Configured, SegmentKind, schema_of};
pub use stamp::FileStamp;
pub(crate) use system::System;
pub use system::{Mode, Setup};
pub use user_file::{ChangedMeanwhile, Readers, UserFile, create_user_dir};
pub use worker::{WORKER_ARGUMENT, work};

pub use crate::platform::identity;
