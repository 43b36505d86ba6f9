//! One file for each suite, and what they share.

mod custom;
mod git;
mod git_repository;
mod line;
mod measure;
mod spend;
mod transcript;
mod workplace;

pub const ALL: &[(&str, fn())] = &[
    ("line", line::run),
    ("git-300", git::run_300),
    ("git-10k", git::run_10k),
    ("git-100k", git::run_100k),
    ("git-real", git::run_real),
    ("git-huge", git::run_huge),
    ("spend", spend::run),
    ("custom", custom::run),
    ("transcript", transcript::run),
    ("transcript-huge", transcript::run_huge),
];
