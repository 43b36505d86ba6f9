//! Runs the real executable in a cleared environment.

#![cfg(unix)]

mod doctor;
mod git;
mod input;
mod install;
mod support;
mod theme;
mod width_and_color;
