//! One file for each suite, and what they share.

mod breadth;
mod custom;
mod git;
mod git_repository;
mod home;
mod line;
mod measure;
mod peers;
mod rows;
mod spend;
mod transcript;

pub use home::install;

pub const ALL: &[(&str, fn())] = &[
    ("line", line::run),
    ("peers", peers::run),
    ("imported", peers::run_imported),
    ("layouts", breadth::run_layouts),
    ("segments", breadth::run_segments),
    ("crowd", breadth::run_crowd),
    ("commands", breadth::run_commands),
    ("rows", rows::run),
    ("git-300", git::run_300),
    ("git-10k", git::run_10k),
    ("git-100k", git::run_100k),
    ("git-real", git::run_real),
    ("git-tags", git::run_tags),
    ("git-commit", git::run_commit),
    ("git-huge", git::run_huge),
    ("spend", spend::run),
    ("custom", custom::run),
    ("transcript", transcript::run),
    ("transcript-huge", transcript::run_huge),
];
