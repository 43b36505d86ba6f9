//! Marking an answer that is not current, and saying why.

use plimsoll_api::Output;
use plimsoll_git::Status;

const LATE: &str = "the answer is still being worked out";
const RESTING: &str =
    "the session is idle, and this tree is too costly to look at for every render";
const UNCERTAIN: &str = "to be sure would take a filter that may not run, or the network";

/// `show` gives the values of an answer, and whether it is uncertain.
pub fn output<T>(status: Status<T>, last: Option<T>, show: impl Fn(T) -> (Output, bool)) -> Output {
    let old =
        |note| last.map_or(Output::pending(), |last| show(last).0.stale(true)).with_note(note);
    match status {
        Status::Current(answer) => match show(answer) {
            (output, true) => output.stale(true).with_note(UNCERTAIN),
            (output, false) => output,
        },
        Status::Late => old(LATE),
        Status::Resting => old(RESTING),
        Status::Unknown(reason) => Output::unknown(reason),
        Status::NoStatus(reason) => Output::new().with_note(reason),
    }
}
