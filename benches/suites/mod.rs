//! One file for each suite, and what they share.

mod custom;
mod line;
mod measure;
mod spend;
mod transcript;
mod workplace;

pub const ALL: &[(&str, fn())] = &[
    ("line", line::run),
    ("spend", spend::run),
    ("custom", custom::run),
    ("transcript", transcript::run),
    ("transcript-huge", transcript::run_huge),
];
