//! The segments that follow the transcript.

mod reader;
mod segments;
mod session;
