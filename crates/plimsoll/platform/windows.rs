use std::io::{self, BufRead};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Appends what standard input has, and returns how much. That is 0 at its end or the time-out.
pub fn read_stdin(buffer: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        let chunk = stdin.fill_buf().map(<[u8]>::to_vec);
        sender.send(chunk.inspect(|chunk| stdin.consume(chunk.len())))
    });
    let chunk = receiver.recv_timeout(timeout).unwrap_or(Ok(Vec::new()))?;
    buffer.extend(&chunk);
    Ok(chunk.len())
}
