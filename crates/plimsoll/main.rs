//! The stock `plimsoll` binary.

#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

plimsoll::main!(plimsoll::App::new());
