//! A quicker start on Linux with glibc.
//!
//! Before `main`, Rust's runtime reads `/proc/self/maps`, and it gives every thread a signal
//! stack, only to name a stack overflow before aborting. That was measured at 6% of a render.

/// `fn main() -> ExitCode { APP.run() }`, in a file that is `no_main` on Linux with glibc.
#[doc(hidden)]
#[macro_export]
macro_rules! main {
    ($app:expr) => {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: under `no_main`, nothing else defines this symbol.
        #[unsafe(no_mangle)]
        extern "C" fn main() -> ::std::ffi::c_int {
            $crate::start(|| $app)
        }

        #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
        fn main() -> ::std::process::ExitCode {
            $app.run()
        }
    };
}

/// Does what is needed of the runtime's work, and runs the program.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[doc(hidden)]
pub fn start(app: fn() -> crate::App) -> std::ffi::c_int {
    use std::io::Write;
    use std::os::fd::{AsRawFd, IntoRawFd};
    use std::process::ExitCode;

    use rustix::fs::{Mode, OFlags, open};
    use rustix::stdio::{stderr, stdin, stdout};

    // SAFETY: there is one thread so far, and neither call takes a pointer of ours.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // A heap of its own costs each thread four system calls and its own page faults.
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    // A closed stream's number would go to the next file opened, and the line into that file.
    if [stdin(), stdout(), stderr()].iter().any(|stream| rustix::io::fcntl_getfd(stream).is_err()) {
        while let Ok(null) = open("/dev/null", OFlags::RDWR, Mode::empty())
            && null.as_raw_fd() <= stderr().as_raw_fd()
        {
            let _ = null.into_raw_fd();
        }
    }

    let code = std::panic::catch_unwind(|| app().run()).unwrap_or(ExitCode::from(101));
    let _ = std::io::stdout().flush();
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1).into()
}
