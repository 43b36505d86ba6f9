//! Random histories, with a render straight after each step.
//!
//! `PLIMSOLL_GIT_STEPS` and `PLIMSOLL_GIT_SEED` choose a longer run, or another.

use std::env;

use fastrand::Rng;

use super::pair::{BASE, LFS, Pair};
use super::repo::has_lfs;

/// Each stretch has a new repository, with the next of these settings.
const MAX_STEPS_PER_REPOSITORY: u64 = 250;
const SETTINGS: &[&str] = &[
    "true",
    "git config status.showUntrackedFiles all",
    "git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm lib",
    "git config feature.manyFiles true; git config core.untrackedCache false",
    "git config core.splitIndex true",
    LFS,
    "git config core.autocrlf input; echo '* text=auto' >.gitattributes",
    "mkdir ~/dotfiles; mv ~/.gitconfig ~/dotfiles/git; ln -s dotfiles/git ~/.gitconfig || true
     test -e ~/.gitconfig || cp ~/dotfiles/git ~/.gitconfig
     git config --global includeIf.gitdir:./project/.path '~/beside-link'
     git config --global includeIf.gitdir:project/.path '~/here'
     git config --global includeIf.onbranch:one.path '~/on-one'",
    "git config diff.algorithm histogram; git config diff.renames copies",
    "git clone -q . ../origin; git remote add origin \"file://$HOME/origin\"; git fetch -q
     git branch -qu origin/main",
    "git sparse-checkout set --sparse-index src",
    WITH_MONITOR,
];
const WITH_MONITOR: &str =
    "git clone -q . ../lib; git submodule -q add ../lib lib; git commit -qm monitored";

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

const ATTRIBUTES: &[&str] = &[
    "* text=auto",
    "* text",
    "top -text",
    "b eol=crlf",
    "* -text # keep",
    "\"s p\" text",
    "[abc] binary",
    "[attr]raw -text",
    "c raw",
    "src/** text eol=lf",
    "* ident",
    "b filter=lfs",
    "a !filter",
    "top -diff",
    "[bc] diff",
];
const INCLUDES: &[&str] = &["~/beside-link", "~/here", "~/on-one"];
const OPTIONS: &[&str] = &[
    "status.showUntrackedFiles no",
    "status.showUntrackedFiles all",
    "core.excludesFile ~/excludes",
    "core.fileMode false",
    "core.autocrlf true",
    "diff.renames false",
    "diff.algorithm patience",
];

/// With how often each is taken. The words that `draw` knows are drawn anew.
const STEPS: &[(u32, &str)] = &[
    (12, "echo N >TRACKED"),
    (4, "echo N >>TRACKED"),
    (3, "f=TRACKED; echo N >\"$f\"; git add \"$f\"; echo N >\"$f\""),
    (3, "echo N >../new; mv ../new TRACKED"),
    (3, "f=TRACKED; sed /N/d \"$f\" >../new; seq N 9 >>../new; cat ../new >\"$f\""),
    (1, "printf 'N\\0' >>TRACKED"),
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
    (1, "git merge --squash BRANCH"),
    (1, "git revert -n HEAD"),
    (2, "git update-ref refs/remotes/upstream/main BRANCH"),
    (1, "git config core.sparseCheckout && git sparse-checkout set DIR"),
    // The monitor comes back with the next git command that needs it.
    (1, "git config core.fsmonitor && git fsmonitor--daemon stop; echo N >FILE"),
    (3, "printf 'N\\r\\n' >TRACKED"),
    (3, "echo 'ATTRIBUTE' >>DIR/.gitattributes"),
    (1, "echo 'ATTRIBUTE' >.git/info/attributes"),
    (1, "rm DIR/.gitattributes"),
    (3, "git config -f INCLUDE OPTION; echo 'RULE' >~/excludes"),
    (1, "rm INCLUDE"),
    (2, "git -C ../origin commit -q --allow-empty -m N; git fetch -q --depth 1"),
    (2, "git -C ../origin commit -q --allow-empty -m N; git fetch -q; git branch -qu origin/main"),
    (1, "git fetch -q --deepen 1"),
    (1, "git fetch -q --unshallow"),
    (2, "cd lib; test -e .git; echo N >FILE"),
    (1, "cd lib; test -e .git; git add -A; git commit -qm N"),
    (1, "git submodule -q update -f; cd lib; test -e .git; git clean -qfd"),
];

#[test]
fn the_sweep_and_the_server_agree_with_git_after_every_step() {
    let (mut planned, mut compared, mut with_changes) = (0, 0, 0);
    for mut history in histories(600) {
        let pair = history.repository();
        pair.follow(&[]);
        let workers = pair.repo.workers();
        planned += history.steps.clone().count();
        while let Some(step) = history.take_step(&pair) {
            with_changes += usize::from(!pair.check(&step).is_empty());
            compared += 1;
        }
        assert_eq!(pair.repo.workers(), workers, "one server should have given every answer");
    }
    println!("{compared} of {planned} steps were compared, {with_changes} of them with changes");
    assert!(compared * 10 >= planned * 8 && with_changes * 2 >= compared);
}

/// The steps of one repository.
pub struct History {
    seed: u64,
    steps: std::ops::RangeInclusive<u64>,
    pub random: Rng,
}

/// About so many steps in all, unless the environment says otherwise, and some with each setting.
pub fn histories(steps: u64) -> impl Iterator<Item = History> {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let (steps, first_seed) = (number("PLIMSOLL_GIT_STEPS", steps), number("PLIMSOLL_GIT_SEED", 0));
    let each = steps.div_ceil(SETTINGS.len() as u64).min(MAX_STEPS_PER_REPOSITORY);
    let history = move |seed| History { seed, steps: 1..=each, random: Rng::with_seed(seed) };
    (first_seed..first_seed + steps.div_ceil(each)).map(history)
}

impl History {
    pub fn repository(&self) -> Pair {
        let pair = Pair::new();
        let setting = SETTINGS[self.seed as usize % SETTINGS.len()];
        let setting = if setting == LFS && !has_lfs() { "true" } else { setting };
        pair.repo.sh(&format!(
            "git init -q; git symbolic-ref HEAD refs/heads/main; {BASE}; {setting}
             git branch -t one; git branch -t two"
        ));
        if setting == WITH_MONITOR {
            pair.repo.start_monitor();
        }
        pair
    }

    /// Returns what it did.
    pub fn take_step(&mut self, pair: &Pair) -> Option<String> {
        let number = self.steps.next()?;
        let weighted = STEPS.iter().flat_map(|&(weight, step)| (0..weight).map(move |_| step));
        let weighted: Vec<_> = weighted.collect();
        let script = fill(self.random.choice(&weighted).unwrap(), pair, &mut self.random);
        // A step that cannot be taken, such as a commit of nothing, is a step too.
        pair.repo.try_sh(&script);
        if pair.git_status().code != Some(0) {
            // A submodule has been moved so that git itself has no status, and none to compare.
            pair.repo.try_sh("find . -mindepth 2 -name .git -type f -exec rm {} +");
            pair.git_status().code.filter(|&code| code == 0)?;
        }
        Some(format!("step {number} with PLIMSOLL_GIT_SEED={}: {script}", self.seed))
    }
}

fn fill(step: &str, pair: &Pair, random: &mut Rng) -> String {
    let mut script = String::new();
    let mut rest = step;
    while let Some(start) = rest.find(|c: char| c.is_ascii_uppercase()) {
        let end =
            rest[start..].find(|c: char| !c.is_ascii_uppercase()).map_or(rest.len(), |n| start + n);
        let is_option = rest[..start].ends_with('-');
        let word = &rest[start..end];
        script += &rest[..start];
        script +=
            &draw(word, pair, random).filter(|_| !is_option).unwrap_or_else(|| word.to_owned());
        rest = &rest[end..];
    }
    script + rest
}

fn draw(word: &str, pair: &Pair, random: &mut Rng) -> Option<String> {
    let depth = random.usize(0..3);
    let number = random.u32(0..1000);
    let mut one_of = |choices: &[&'static str]| *random.choice(choices).unwrap();
    Some(match word {
        "N" => (number % 4).to_string(),
        "FILE" => one_of(FILES).into(),
        "RULE" => one_of(RULES).into(),
        "ATTRIBUTE" => one_of(ATTRIBUTES).into(),
        "INCLUDE" => one_of(INCLUDES).into(),
        "OPTION" => one_of(OPTIONS).into(),
        "BRANCH" => one_of(&["main", "one", "two"]).into(),
        "DIR" => (0..depth).fold(".".into(), |path: String, _| path + "/" + one_of(FOLDERS)),
        "TRACKED" => {
            let listed = pair.git(&["ls-files", "-z"]).stdout;
            let files: Vec<_> =
                listed.split_terminator('\0').filter(|it| *it != ".gitmodules").collect();
            let file = files.get(number as usize % files.len().max(1)).unwrap_or(&"top");
            format!("'{file}'")
        }
        _ => return None,
    })
}
