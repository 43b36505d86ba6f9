//! Keeping a panic in a segment's code from ending the program.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs the code, and returns its message if it panics.
pub fn catch_panic<T>(code: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}
