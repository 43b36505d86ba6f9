//! Runs commands in turn, and prints how they compare.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, mem};

const WARM_UP_ROUNDS: usize = 3;
const ROUNDS: std::ops::Range<usize> = 15..3000;
const PATIENCE: Duration = Duration::from_secs(60);
const TIME_PER_TABLE: Duration = Duration::from_secs(5);

/// One command to time.
pub struct Case<'a> {
    name: String,
    pub command: Command,
    input: Box<dyn FnMut() -> String + 'a>,
    expected: String,
    repeats: bool,
    target: Option<Target>,
    before_each: Box<dyn FnMut() + 'a>,
}

/// A bound on a median, as a ratio to the baseline's.
#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Target {
    fn verdict(self, ratio: f64) -> String {
        let (sign, bound, is_met) = match self {
            Self::AtMost(bound) => ('≤', bound, ratio <= bound),
            Self::AtLeast(bound) => ('≥', bound, ratio >= bound),
        };
        format!("{sign} {bound}{}", if is_met { "" } else { " **missed**" })
    }
}

struct Sample {
    wall: Duration,
    cpu: Duration,
    peak_bytes: u64,
}

impl<'a> Case<'a> {
    pub fn new(name: &str, command: Command) -> Self {
        let (input, expected) = (Box::new(String::new), String::new());
        Self {
            name: name.into(),
            command,
            input,
            expected,
            repeats: false,
            target: None,
            before_each: Box::new(|| ()),
        }
    }

    pub fn input(self, input: impl fmt::Display) -> Self {
        let input = input.to_string();
        self.input_by(move || input.clone())
    }

    /// Another for each run.
    pub fn input_by(self, input: impl FnMut() -> String + 'a) -> Self {
        Self { input: Box::new(input), ..self }
    }

    /// Runs it again and again until it prints what is expected, and times all that as one run.
    pub fn until_expected(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// Text that every timed run must print, so that a wrong answer cannot pass for a quick one.
    pub fn expect(self, text: &str) -> Self {
        Self { expected: text.into(), ..self }
    }

    pub fn at_most(self, ratio: impl Into<Option<f64>>) -> Self {
        Self { target: ratio.into().map(Target::AtMost), ..self }
    }

    pub fn at_least(self, ratio: impl Into<Option<f64>>) -> Self {
        Self { target: ratio.into().map(Target::AtLeast), ..self }
    }

    /// Untimed work before each run.
    pub fn before_each(self, prepare: impl FnMut() + 'a) -> Self {
        Self { before_each: Box::new(prepare), ..self }
    }

    /// Runs it once, and returns what it printed.
    pub fn output(&mut self) -> String {
        self.run().1
    }

    fn run(&mut self) -> (Sample, String) {
        (self.before_each)();
        let started = Instant::now();
        let (mut sample, mut printed) = self.run_once();
        while self.repeats && !printed.contains(&self.expected) && started.elapsed() < PATIENCE {
            (sample, printed) = self.run_once();
            sample.wall = started.elapsed();
        }
        (sample, printed)
    }

    fn run_once(&mut self) -> (Sample, String) {
        let (stdin, mut feed) = io::pipe().unwrap();
        // A payload fits in the pipe.
        feed.write_all(((self.input)() + "\n").as_bytes()).unwrap();
        drop(feed);
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::null());

        let mut printed = Vec::with_capacity(4096);
        let started = Instant::now();
        #[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
        let mut child = self.command.spawn().unwrap();
        child.stdout.take().unwrap().read_to_end(&mut printed).unwrap();
        // SAFETY: `rusage` is plain data that `wait4` fills in; `std` does not report it.
        let usage = unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            libc::wait4(child.id().cast_signed(), &mut 0, 0, &mut usage);
            usage
        };
        let wall = started.elapsed();

        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let cpu = time(usage.ru_utime) + time(usage.ru_stime);
        let peak_bytes = usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 };
        (Sample { wall, cpu, peak_bytes }, String::from_utf8_lossy(&printed).into_owned())
    }

    fn sample(&mut self) -> Sample {
        let (sample, printed) = self.run();
        // A mistake in the theme is named by its place.
        let mut after_files = printed.split(".toml:").skip(1);
        let has_mistake = after_files.any(|rest| rest.starts_with(char::is_numeric));
        let is_right = printed.contains(&self.expected) && !has_mistake;
        assert!(is_right && !printed.is_empty(), "{} printed {printed:?}", self.name);
        sample
    }

    /// A child that `posix_spawn` makes is charged with this process's memory too, so these runs
    /// are forked, and not timed.
    fn peak_bytes(&mut self) -> u64 {
        // SAFETY: the closure does nothing.
        unsafe { self.command.pre_exec(|| Ok(())) };
        (0..3).map(|_| self.sample().peak_bytes).max().unwrap_or(0)
    }
}

/// Prints a table of the cases against the first. They take turns in a shuffled order, so that
/// whatever else the machine does falls on all alike.
pub fn compare<'a>(title: &str, cases: impl IntoIterator<Item = Case<'a>>) {
    let mut cases: Vec<_> = cases.into_iter().map(|case| (case, Vec::new())).collect();
    for _ in 0..WARM_UP_ROUNDS {
        cases.iter_mut().for_each(|(case, _)| drop(case.output()));
    }
    let started = Instant::now();
    let mut shuffler = fastrand::Rng::with_seed(1);
    let mut rounds = 0;
    while rounds < ROUNDS.start || (rounds < ROUNDS.end && started.elapsed() < TIME_PER_TABLE) {
        let mut turns: Vec<_> = cases.iter_mut().collect();
        shuffler.shuffle(&mut turns);
        turns.into_iter().for_each(|(case, samples)| samples.push(case.sample()));
        rounds += 1;
    }

    println!("\n### {title}\n");
    println!("| {rounds} runs each | median ms | p99 ms | CPU ms | peak MB | ratio | target |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut baseline = None;
    for (case, samples) in &mut cases {
        let [median, p99] = [0.5, 0.99].map(|share| quantile(samples, share, |sample| sample.wall));
        let cpu = quantile(samples, 0.5, |sample| sample.cpu);
        let peak = case.peak_bytes() as f64 / 1e6;
        let ratio = median / *baseline.get_or_insert(median);
        let name = &case.name;
        let target = case.target.map(|target| target.verdict(ratio)).unwrap_or_default();
        let digits = if ratio < 0.1 { 3 } else { 2 };
        println!(
            "| {name} | {median:.2} | {p99:.2} | {cpu:.2} | {peak:.1} | {ratio:.digits$} | {target} |"
        );
    }
}

/// In milliseconds.
fn quantile(samples: &[Sample], share: f64, time: fn(&Sample) -> Duration) -> f64 {
    let mut times: Vec<_> = samples.iter().map(time).collect();
    times.sort();
    times[((times.len() - 1) as f64 * share).round() as usize].as_secs_f64() * 1000.0
}
