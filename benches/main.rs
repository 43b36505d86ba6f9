//! Times the whole process beside a baseline, in the same run.
//!
//! `cargo bench` runs every suite; `cargo bench -- line git` runs those whose names contain one of
//! the words. The output is Markdown.

#[cfg(unix)]
mod suites;

#[cfg(unix)]
fn main() {
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in suites::ALL {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            run();
        }
    }
}

#[cfg(not(unix))]
fn main() {
    eprintln!("The benchmarks need Unix.");
}
