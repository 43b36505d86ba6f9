//! Which part of a branch's name tells it from the others.

use std::cmp::Reverse;
use std::ops::Range;

use plimsoll_api::Cut;

/// What Claude Code puts before a worktree's name, to name its branch.
const WORKTREE_PREFIX: &str = "worktree-";

/// The characters that are kept from a ticket on, if it has fewer, and those of a name without one.
const LEAST_WITH_TICKET: usize = 8;
const LEAST_WITHOUT: usize = 11;

/// Keeps the ticket, or else the beginning of what follows a prefix such as `feature/`.
pub fn cut(name: &str) -> Cut {
    let around = |kept: Range<usize>, least: usize| {
        let after_least = name[kept.start..].char_indices().nth(least);
        let end = after_least.map_or(name.len(), |(offset, _)| kept.start + offset);
        Cut::Around { start: kept.start, end: end.max(kept.end) }
    };
    if let Some(ticket) = ticket(name) {
        return around(ticket, LEAST_WITH_TICKET);
    }
    let after_prefix = name.rfind('/').map(|slash| slash + 1);
    match after_prefix.or(name.starts_with(WORKTREE_PREFIX).then_some(WORKTREE_PREFIX.len())) {
        Some(start) => around(start..start, LEAST_WITHOUT),
        None => Cut::Middle,
    }
}

/// A number, with the word that leads to it: `PAY-7`, `PAY1234`, `eng-123`, `4711`.
struct Candidate {
    range: Range<usize>,
    has_key: bool,
    is_in_capitals: bool,
    digits: usize,
}

/// The likeliest, since a name may also have `UTF-16` or a year in it.
fn ticket(name: &str) -> Option<Range<usize>> {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts = name.match_indices(is_digit).map(|(start, _)| start);
    let candidates = starts
        .filter(|&start| !name[..start].ends_with(is_digit))
        .filter_map(|start| candidate(name, start));
    let likeliest = candidates.min_by_key(|it| Reverse((it.is_in_capitals, it.has_key, it.digits)));
    likeliest.map(|it| it.range)
}

fn candidate(name: &str, start: usize) -> Option<Candidate> {
    let (before, rest) = name.split_at(start);
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let before_hyphen = before.strip_suffix('-');
    let lead = before_hyphen.unwrap_or(before);
    let word = &lead[lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..];
    let has_key = word.len() > 1 && word.starts_with(char::is_alphabetic);
    let is_in_capitals = has_key && !word.contains(char::is_lowercase);
    let is_ticket = match before_hyphen {
        // A part of a version or of a longer word is none.
        _ if before.ends_with('.') || rest[digits..].starts_with(char::is_alphabetic) => false,
        None if !word.is_empty() => has_key && digits > 2,
        _ => is_in_capitals || digits > 1,
    };
    let first = if has_key { lead.len() - word.len() } else { start };
    is_ticket.then_some(Candidate { range: first..start + digits, has_key, is_in_capitals, digits })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ticket_is_kept_wherever_it_stands_and_else_what_follows_the_prefix() {
        for (name, kept) in [
            ("feature/PAY-1234-retry-webhooks", "PAY-1234"),
            ("feature/retry-webhooks-PAY-1234", "PAY-1234"),
            ("fix/utf-16-names_PLATFORM-7", "PLATFORM-7"),
            ("feature/retry-webhooks-PAY1234", "PAY1234"),
            ("feat(PAY-1234)/retry-webhooks", "PAY-1234"),
            ("worktree-feat+PAY-1234-retry", "PAY-1234"),
            ("fix/SHA-256-hashing-PAY-1234", "PAY-1234"),
            ("release/2027-q1-eng-4521-retry", "eng-4521"),
            ("dependabot/cargo/serde-1.0.200", "serde-1.0.2"),
            ("dev/eng-123-retry-webhooks", "eng-123-"),
            ("4711-retry-webhooks", "4711-ret"),
            ("bugfix/#4711-日本語のログイン", "4711-日本語"),
            ("feature/retry-2-webhooks", "retry-2-web"),
            ("worktree-fix-login", "fix-login"),
        ] {
            let Cut::Around { start, end } = cut(name) else { panic!("{name}") };
            assert_eq!(&name[start..end], kept);
        }
        assert_eq!(cut("retry-the-webhooks"), Cut::Middle);
    }
}
