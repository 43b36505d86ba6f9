//! A sandbox whose project is a repository.

use std::ffi::OsStr;

use serde_json::json;

use crate::support::{Run, Sandbox};

const GIT_CONFIG: &str = "\
[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
[gc]\nauto = 0\n[maintenance]\nauto = false\n[protocol \"file\"]\nallow = always\n";

pub struct Repo {
    pub sandbox: Sandbox,
}

impl Repo {
    /// An empty project, and a theme with only this row and these options.
    pub fn bare_project(row: &str, options: &str) -> Self {
        let theme = format!("rows = [[{row}]]\nlayout.deadline_ms = 30000\n{options}");
        let sandbox = Sandbox::new()
            .theme(&theme)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_EDITOR", "true")
            .env("GIT_AUTHOR_DATE", "2027-01-01T00:00:00Z")
            .env("GIT_COMMITTER_DATE", "2027-01-01T00:00:00Z");
        sandbox.write(".gitconfig", GIT_CONFIG);
        Self { sandbox }
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Self { sandbox: self.sandbox.env(name, value) }
    }

    /// Runs a script in the project, which must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let run = self.try_sh(script);
        assert_eq!(run.code, Some(0), "{script}\n{run}");
        run.stdout.trim_end().to_owned()
    }

    pub fn try_sh(&self, script: &str) -> Run {
        self.sandbox.feed(self.sandbox.command("sh").args(["-ec", script]), "")
    }

    pub fn line(&self) -> String {
        self.line_in("project")
    }

    /// The line for a session that began in the project and is now in this folder of the home.
    pub fn line_in(&self, dir: &str) -> String {
        let [dir, project] = [dir, "project"].map(|dir| self.sandbox.path(dir));
        let payload = json!({"workspace": {"current_dir": dir, "project_dir": project}});
        // A line with nothing on it is a dash.
        self.sandbox.render(payload).replace('–', "")
    }
}

/// Whether the installed git is new enough for reftable.
pub fn has_reftable() -> bool {
    Repo::bare_project("", "").try_sh("git init -q --ref-format=reftable").code == Some(0)
}
