//! Times the whole process beside a baseline, in the same run.
//!
//! `cargo bench --bench process` runs every suite, and with `-- line peers` only those named.
//! The output is Markdown.

#[cfg(unix)]
mod suites;

#[cfg(unix)]
fn main() {
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<_> = suites::ALL.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = words.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("There is no suite `{unknown}`, only: {}", names.join(" "));
        std::process::exit(2);
    }
    for (name, run) in suites::ALL {
        if words.is_empty() || words.iter().any(|word| word == name) {
            suites::install();
            run();
        }
    }
}

#[cfg(not(unix))]
fn main() {
    eprintln!("The benchmarks need Unix.");
}
