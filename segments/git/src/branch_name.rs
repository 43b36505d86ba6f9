//! Which part of a branch's name tells it from the others.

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

/// The first such as `PAY-7`, or else the first number of several digits, with the word that a
/// hyphen joins to it: `eng-123`, `4711`.
fn ticket(name: &str) -> Option<Range<usize>> {
    let mut start = 0;
    let words = name.split(['/', '-', '_', '#']).map(|word| {
        let range = start..start + word.len();
        start = range.end + 1;
        range
    });
    let words: Vec<_> = words.collect();
    let consists_of = |word: &Range<usize>, is_wanted: fn(&u8) -> bool| {
        !word.is_empty() && name.as_bytes()[word.clone()].iter().all(is_wanted)
    };
    let is_key = |word: &Range<usize>| {
        consists_of(word, u8::is_ascii_alphanumeric)
            && name[word.clone()].starts_with(char::is_alphabetic)
            && name[word.end..].starts_with('-')
    };
    let numbers = (0..words.len()).filter(|&index| consists_of(&words[index], u8::is_ascii_digit));
    let with_keys = numbers.map(|index| (words[..index].last().filter(|it| is_key(it)), index));
    let has_capitals = |(key, _): &(Option<&Range<usize>>, usize)| {
        key.is_some_and(|key| !name[key.clone()].contains(char::is_lowercase))
    };
    let is_long = |&(_, number): &(_, usize)| words[number].len() > 1;
    let (key, number) = with_keys.clone().find(has_capitals).or(with_keys.clone().find(is_long))?;
    Some(key.unwrap_or(&words[number]).start..words[number].end)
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
