//! Random histories, with a render straight after each step.
//!
//! `PLIMSOLL_GIT_STEPS` and `PLIMSOLL_GIT_SEED` choose a longer run, or another.

use std::env;

use fastrand::Rng;

use super::pair::{BASE, Pair};

/// Each stretch has a new repository, with the next of these settings.
const STEPS_PER_REPOSITORY: u64 = 250;
const SETTINGS: &[&str] = &[
    "true",
    "git config status.showUntrackedFiles all",
    "git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm lib",
    "git config feature.manyFiles true; git config core.untrackedCache false",
    "git config core.splitIndex true",
];

const FOLDERS: &[&str] = &["src", "docs", "deep", "build", "u"];
const FILES: &[&str] = &["a", "b", "c", "top", "k.log", "x.log", "'s p'", "u", "é"];
const RULES: &[&str] = &[
    "*.log",
    "!k.log",
    "build/",
    "!build/",
    "/u",
    "*",
    "!*/",
    "deep/*",
    "!a",
    "**/u/b",
    "src/**",
    "[ab]",
    ".gitignore",
    "s\\ p",
    "?",
    "docs/*/",
    "!/src",
    "u/**/c",
];

/// With how often each is taken. `FILE`, `DIR`, `TRACKED`, `RULE` and `N` are drawn anew.
const STEPS: &[(u32, &str)] = &[
    (12, "echo N >TRACKED"),
    (4, "echo N >>TRACKED"),
    (3, "f=TRACKED; echo N >\"$f\"; git add \"$f\"; echo N >\"$f\""),
    (3, "echo N >../new; mv ../new TRACKED"),
    (3, "touch TRACKED"),
    (3, "chmod +x TRACKED"),
    (2, "chmod -x TRACKED"),
    (4, "rm TRACKED"),
    (12, "d=DIR; mkdir -p $d; echo N >$d/FILE"),
    (3, "d=DIR; mkdir -p $d; seq N 40 >$d/FILE"),
    (3, "mkdir -p DIR/DIR"),
    (4, "rm -f DIR/FILE"),
    (2, "rm -r DIR"),
    (5, "mv DIR DIR"),
    (2, "mv TRACKED DIR/"),
    (1, "ln -s nowhereN DIR/FILE"),
    (1, "f=TRACKED; rm \"$f\"; mkdir \"$f\"; touch \"$f/a\""),
    (5, "echo 'RULE' >>DIR/.gitignore"),
    (2, "echo 'RULE' >DIR/.gitignore"),
    (2, "rm DIR/.gitignore"),
    (1, "echo 'RULE' >.git/info/exclude"),
    (1, "rm .gitignore .git/info/exclude"),
    (5, "git add DIR"),
    (4, "git add -A"),
    (1, "git add -f DIR/FILE"),
    (1, "git add -N DIR"),
    (1, "git rm -q --cached TRACKED"),
    (1, "git mv TRACKED DIR/FILE"),
    (6, "git commit -qm N"),
    (4, "git add -A; git commit -qm N"),
    (2, "git status"),
    (2, "git stash -q"),
    (1, "git stash -qu"),
    (3, "git stash pop -q || git stash drop -q"),
    (2, "git checkout -q -- TRACKED"),
    (3, "git checkout -q BRANCH"),
    (2, "git checkout -qf BRANCH"),
    (1, "git checkout -q --detach"),
    (1, "git reset -q --soft HEAD~"),
    (1, "git reset -q"),
    (2, "git reset -q --hard"),
    (1, "git clean -qfd"),
    (3, "git merge BRANCH"),
    (2, "git add -A; git commit -qm N; git merge BRANCH"),
    (2, "git add -A; git commit -qm N; git rebase BRANCH"),
    (2, "git add -A; git rebase --continue"),
    (2, "git rebase --abort || git merge --abort"),
    (1, "git branch -qu BRANCH"),
    (1, "git pack-refs --all"),
    (2, "cd lib; test -e .git; echo N >FILE"),
    (1, "cd lib; test -e .git; git add -A; git commit -qm N"),
    (1, "git submodule -q update -f; cd lib; test -e .git; git clean -qfd"),
];

#[test]
fn the_sweep_and_the_watcher_agree_with_git_after_every_step() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let (steps, seed) = (number("PLIMSOLL_GIT_STEPS", 500), number("PLIMSOLL_GIT_SEED", 0));
    for (stretch, first) in (0..steps).step_by(STEPS_PER_REPOSITORY as usize).enumerate() {
        run(seed + stretch as u64, STEPS_PER_REPOSITORY.min(steps - first));
    }
}

fn run(seed: u64, steps: u64) {
    let mut random = Rng::with_seed(seed);
    let pair = Pair::new();
    let setting = SETTINGS[seed as usize % SETTINGS.len()];
    pair.repo.sh(&format!("git init -q; {BASE}; {setting}; git branch -t one; git branch -t two"));
    pair.follow(&[]);
    let workers = pair.repo.workers();

    let weighted = STEPS.iter().flat_map(|&(weight, step)| (0..weight).map(move |_| step));
    let weighted: Vec<_> = weighted.collect();
    for number in 1..=steps {
        let script = fill(random.choice(&weighted).unwrap(), &mut random);
        // A step that cannot be taken, such as a commit of nothing, is a step too.
        pair.repo.try_sh(&script);
        pair.check(&format!("step {number} with PLIMSOLL_GIT_SEED={seed}: {script}"));
    }
    assert_eq!(pair.repo.workers(), workers, "one watcher should have given every answer");
}

fn fill(step: &str, random: &mut Rng) -> String {
    let mut script = String::new();
    let mut rest = step;
    while let Some(start) = rest.find(|c: char| c.is_ascii_uppercase()) {
        let end =
            rest[start..].find(|c: char| !c.is_ascii_uppercase()).map_or(rest.len(), |n| start + n);
        let is_option = rest[..start].ends_with('-');
        let word = &rest[start..end];
        script += &rest[..start];
        script += &draw(word, random).filter(|_| !is_option).unwrap_or_else(|| word.to_owned());
        rest = &rest[end..];
    }
    script + rest
}

fn draw(word: &str, random: &mut Rng) -> Option<String> {
    let depth = random.usize(0..3);
    let number = random.u32(0..1000);
    let mut one_of = |choices: &[&'static str]| *random.choice(choices).unwrap();
    Some(match word {
        "N" => (number % 4).to_string(),
        "FILE" => one_of(FILES).into(),
        "RULE" => one_of(RULES).into(),
        "BRANCH" => one_of(&["main", "one", "two"]).into(),
        "DIR" => (0..depth).fold(".".into(), |path: String, _| path + "/" + one_of(FOLDERS)),
        "TRACKED" => format!(
            "\"$(git -c core.quotePath=false ls-files | grep -vx .gitmodules \
             | awk '{{ all[NR] = $0 }} END {{ print NR ? all[{number} % NR + 1] : \"top\" }}')\""
        ),
        _ => return None,
    })
}
