//! Running a program within bounds.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, ensure};

use crate::children::OwnedGroup;
use crate::promised::program::{Finished, Leftovers, Limits};

/// No clock reaches the end of an unlimited time-out.
pub const MAX_TIMEOUT: Duration = Duration::from_secs(u32::MAX as u64);

/// How much of the end of standard error is kept.
const MAX_STDERR_BYTES: usize = 4096;
/// How much a child in the background may print after the program has ended.
const MAX_IGNORED_BYTES: u64 = 1 << 20;

pub fn run(command: &mut Command, limits: &Limits) -> Result<(Finished, Leftovers)> {
    let deadline = Instant::now() + limits.timeout.min(MAX_TIMEOUT);
    let (stdin, mut stdin_end) = io::pipe()?;
    let (stdout, mut stdout_end) = io::pipe()?;
    let (stderr, mut stderr_end) = io::pipe()?;
    command.stdin(stdin).stdout(stdout_end.try_clone()?).stderr(stderr_end.try_clone()?);
    let spawned = OwnedGroup::spawn(command);
    // The command would keep its ends of the pipes open.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, group) =
        spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;

    if limits.input.is_empty() {
        drop(stdin_end);
    } else {
        let input = limits.input.clone();
        thread::spawn(move || stdin_end.write_all(&input));
    }
    // A background child may hold a pipe open for ever. So the output ends not with the pipe
    // but with a mark, which nobody can guess, written once the program itself has ended.
    let mark = RandomState::new().hash_one(()).to_ne_bytes();
    let exit = thread::spawn(move || {
        let status = child.wait();
        let marked = stdout_end.write_all(&mark).and(stderr_end.write_all(&mark));
        marked.and(status)
    });
    let max_output = limits.max_output;
    let stdout = read_in_background(stdout, move |pipe| read_until(&mark, pipe, max_output));
    let stderr = read_in_background(stderr, move |pipe| read_end_until(&mark, pipe));

    let receive = |output: Receiver<Result<Vec<u8>>>| {
        let received = output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        received.map_err(|_| anyhow!("timed out after {} ms", limits.timeout.as_millis()))?
    };
    let (stdout, stderr) = (receive(stdout)?, receive(stderr)?);
    let status = exit.join().map_err(|_| anyhow!("the program could not be waited for"))??;
    let finished = Finished { code: status.code(), stdout, stderr };
    Ok((finished, Leftovers(Some((group, deadline)))))
}

fn read_in_background(
    pipe: PipeReader,
    read: impl FnOnce(&PipeReader) -> Result<Vec<u8>> + Send + 'static,
) -> Receiver<Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let _ = sender.send(read(&pipe));
        // A closed pipe would end a background child at its first word.
        io::copy(&mut pipe.take(MAX_IGNORED_BYTES), &mut io::sink())
    });
    receiver
}

fn read_end_until(mark: &[u8], pipe: impl Read) -> Result<Vec<u8>> {
    let mut pipe = BufReader::new(pipe);
    let mut bytes = Vec::new();
    while !bytes.ends_with(mark) {
        let mut piece = (&mut pipe).take(MAX_STDERR_BYTES as u64);
        ensure!(piece.read_until(mark[mark.len() - 1], &mut bytes)? > 0, "its output was cut off");
        bytes.drain(..bytes.len().saturating_sub(MAX_STDERR_BYTES + mark.len()));
    }
    bytes.truncate(bytes.len() - mark.len());
    Ok(bytes)
}

fn read_until(mark: &[u8], pipe: impl Read, max_bytes: usize) -> Result<Vec<u8>> {
    let mut pipe = BufReader::new(pipe.take(max_bytes.saturating_add(mark.len()) as u64));
    let mut bytes = Vec::new();
    while !bytes.ends_with(mark) {
        let read = pipe.read_until(mark[mark.len() - 1], &mut bytes)?;
        ensure!(read > 0, "printed more than {max_bytes} bytes");
    }
    bytes.truncate(bytes.len() - mark.len());
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, limits: &Limits) -> Result<Finished> {
        Ok(run(Command::new("sh").args(["-c", script]), limits)?.0)
    }

    #[test]
    fn input_goes_in_and_output_and_code_come_back() {
        let limits = Limits { input: b"hello".into(), ..Limits::new(Duration::from_secs(30)) };
        let finished = shell("cat; exit 3", &limits).unwrap();
        assert_eq!((finished.text().as_str(), finished.code), ("hello", Some(3)));
    }

    #[test]
    fn the_end_of_standard_error_is_kept() {
        let finished =
            shell(r#"echo "$(seq 100000)" >&2"#, &Limits::new(Duration::from_secs(30))).unwrap();
        assert_eq!(finished.stderr.len(), MAX_STDERR_BYTES);
        assert!(finished.error_text().ends_with("99999\n100000"));
    }

    #[test]
    fn a_background_child_that_holds_the_output_is_not_waited_for() {
        let limits = Limits { max_output: 3, ..Limits::new(Duration::from_secs(30)) };
        assert_eq!(shell("sleep 60 & echo ok", &limits).unwrap().stdout, b"ok\n");
        assert!(shell("sleep 60 & echo four", &limits).is_err());
    }

    #[test]
    fn passing_a_limit_is_an_error_that_names_it() {
        let error = shell("sleep 60 | cat", &Limits::new(Duration::from_millis(50))).unwrap_err();
        assert_eq!(error.to_string(), "timed out after 50 ms");
        let error = shell("yes", &Limits::new(Duration::from_secs(30))).unwrap_err();
        assert_eq!(error.to_string(), "printed more than 1048576 bytes");
    }
}
