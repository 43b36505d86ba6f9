//! Runs the real executable in a cleared environment.

#![cfg(unix)]

mod doctor;
mod input;
mod install;
mod support;
mod theme;
mod width_and_color;
