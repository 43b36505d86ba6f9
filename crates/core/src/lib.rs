//! The machinery behind Plimsoll's segment API: formats, options, folders, files and workers.
//!
//! Segments depend on `plimsoll-api`, which passes on what is in [`promised`]. All else here may
//! change in any release.

mod bar;
mod children;
pub mod codec;
mod cursor;
mod evaluate;
pub mod executable;
mod file;
mod file_table;
mod folders;
mod format;
mod json;
mod kind;
mod launch;
mod lines;
pub mod options;
mod panic;
mod platform;
#[warn(missing_docs)]
pub mod promised;
mod refresh_record;
mod runner;
mod span_notes;
mod stamp;
mod system;
mod ticket;
mod user_file;
pub mod worker;
mod worker_copy;
mod zone;

pub use bar::{Bar, BarCharacters, with_bars_redrawn};
pub use children::{end_children, exit};
pub use cursor::{LineCursor, ReadStop};
pub use evaluate::{Instance, evaluate};
pub use file::{
    absolute_entries, expand_home, find_program, if_present, is_absence, native, read_at,
    read_bytes, read_text, read_text_if_present, read_versioned, regular_file, write_at,
};
pub use file_table::{FileTable, TableValue};
pub use folders::Folders;
pub use format::{
    Form, Format, OutputPart, first_wording, forms, forms_or_mark, is_pending, parts, plain_text,
    value_names,
};
pub use json::{parse_json, parse_payload};
pub use kind::{SegmentKind, schema_of};
pub use launch::WORKER_ARGUMENT;
pub use lines::{LineSplitter, MAX_LINE_BYTES};
pub use panic::catch_panic;
pub use platform::identity;
pub use promised::context::{BranchReader, Mode, RenderSetup, sibling_context, take_stand_in};
pub use promised::registry::RegistryLookup;
pub use span_notes::{ColorOrigin, HasNotes, Urgency, Weight};
pub use stamp::FileStamp;
pub use system::System;
pub use ticket::{Order, SegmentSpec, Ticket, Work};
pub use user_file::{ChangedMeanwhile, Readers, UserFile, create_user_dir};
