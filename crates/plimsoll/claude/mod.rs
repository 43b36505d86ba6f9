//! Claude Code's own files.

pub mod command;
pub mod edit;
pub mod previous;
pub mod settings;
pub mod trust;
