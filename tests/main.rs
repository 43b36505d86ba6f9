//! Runs the real executable in a cleared environment.

#![cfg(unix)]

mod describe;
mod doctor;
mod git;
mod input;
mod install;
mod presets;
mod spend;
mod subagents;
mod support;
mod theme;
mod width_and_color;
