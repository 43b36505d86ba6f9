//! Reading a session's transcripts, as far as they have grown.

#![expect(missing_docs, reason = "only the activity segments read these counts")]

mod activity;
mod agents;
mod entry;
mod follow;
mod reader;
mod responses;
mod saved;
mod seen;
mod skills;
mod speed;
mod summary;
mod teammates;
mod todos;
mod tokens;
mod workflows;

pub use activity::{Activity, summarize};
pub use agents::Agent;
pub use entry::Todo;
pub use follow::{ReadTranscript, activity};
pub use summary::{Summary, ToolCall};
pub use todos::TodoProgress;
