//! The stock `plimsoll` binary.

fn main() -> std::process::ExitCode {
    plimsoll::App::new().run()
}
