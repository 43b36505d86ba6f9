//! Runs the real executable in a cleared environment.

mod activity;
mod advice;
// It drives tmux.
#[cfg(unix)]
mod configure;
mod containment;
mod crates;
mod custom;
mod describe;
mod doctor;
mod fitting;
mod git;
mod harsh;
#[cfg(target_os = "linux")]
mod hung;
mod import;
mod input;
mod install;
mod lasting;
mod ledger_history;
mod looks;
mod machine;
mod plugin;
mod presets;
mod project_files;
mod recipes;
mod settings_edits;
mod show_and_hide;
mod soak;
mod spend;
mod subagents;
mod support;
mod theme;
mod uninstall;
mod use_presets;
mod when;
mod width_and_color;
#[cfg(windows)]
mod windows;
