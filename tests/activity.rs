//! The segments that follow the transcript.

mod reader;
mod segments;
mod session;
mod skills_and_speed;
