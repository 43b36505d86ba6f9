use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};

/// Appends what standard input has, and returns how much. That is 0 at its end or the time-out.
pub fn read_stdin(buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
    let stdin = rustix::stdio::stdin();
    let timeout = timeout.try_into().ok();
    if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], timeout.as_ref())? == 0 {
        return Ok(0);
    }
    buffer.reserve(4096);
    Ok(rustix::io::read(stdin, rustix::buffer::spare_capacity(buffer))?)
}
