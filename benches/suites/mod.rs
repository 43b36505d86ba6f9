//! One file for each suite, and what they share.

mod line;
mod measure;
mod workplace;

pub const ALL: &[(&str, fn())] = &[("line", line::run)];
