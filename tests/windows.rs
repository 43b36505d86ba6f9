//! What only Windows has.

use std::fs;

use crate::git::repo::Repo;
use crate::support::{BINARY, DEADLINE, Sandbox, in_repository, wait_until};

const SPEND: &str = "rows = ['spend']\nsegments.spend.format = '$today'";

#[test]
fn a_profile_has_one_ledger_however_its_folder_is_spelled() {
    for folder in [".claude", "Work"] {
        let sandbox = Sandbox::new().theme(SPEND);
        let spelled = sandbox.path(folder).display().to_string();
        let sandbox = sandbox.env("CLAUDE_CONFIG_DIR", &spelled);
        assert_eq!(sandbox.render(sandbox.payload()), "$0.03");
        let other = spelled.to_uppercase().replace('\\', "/");
        assert_eq!(sandbox.env("CLAUDE_CONFIG_DIR", other).render("{}"), "$0.03");
    }
}

#[test]
fn a_ledger_that_0_1_0_kept_under_a_spelling_is_found_under_any() {
    let sandbox = Sandbox::new();
    let spelled = sandbox.path("Work").display().to_string();
    let ledger =
        format!(".local/state/plimsoll/{}/spend.jsonl", plimsoll_api::Store::key(&spelled));
    sandbox.write(&ledger, fs::read(in_repository("tests/stored/0.1.0/spend.jsonl")).unwrap());
    let mut sandbox = sandbox;
    for folder in [spelled.clone(), spelled.to_uppercase()] {
        sandbox = sandbox.env("CLAUDE_CONFIG_DIR", folder);
        assert!(sandbox.run(&["spend", "--json"]).stdout.contains(r#""all": 18.25"#));
    }
}

#[test]
fn messages_have_one_kind_of_separator() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.claude/settings.local.json", "{}");
    let said = sandbox.command(BINARY).args(["install", "--local"]).output().unwrap().stdout;
    let said = String::from_utf8(said).unwrap();
    assert!(said.contains(r"\.local\state\plimsoll\") && !said.contains('/'), "{said}");
}

#[test]
fn the_installed_command_does_not_depend_on_what_the_shell_takes_for_home() {
    let sandbox = Sandbox::new().theme("rows = ['cost']");
    sandbox.feed(sandbox.command(sandbox.place_binary("my tools")).arg("install"), "");
    let settings: serde_json::Value = sandbox.read(".claude/settings.json").parse().unwrap();
    let mut shell = sandbox.shell(settings["statusLine"]["command"].as_str().unwrap());
    shell.env("HOME", sandbox.path("project"));
    assert_eq!(sandbox.feed(&mut shell, sandbox.payload().to_string()).stdout, "$0.03\n");
}

#[test]
fn a_job_has_the_variables_that_programs_need_and_no_secret() {
    let repo = Repo::bare_project("'git_status'", "");
    repo.sh("git init -q; echo 1 >a; git add a; git commit -qm a; git mv a b; touch ~/gate");
    // Only the worker's git has no `TOKEN`.
    let git = r#"test -n "$TOKEN" || echo "$APPDATA ${TEMP:+temp} ${PATHEXT:+pathext}" >~/seen
                 while [ -e ~/gate ]; do sleep 0.02; done; "$GIT" "$@""#;
    let repo = repo.with_git(git).env("APPDATA", "roaming").env("TOKEN", "secret");
    assert_eq!(repo.draw(repo.sandbox.command(BINARY).env(DEADLINE, "3000"), "project"), "…");
    repo.sh("rm ~/gate");
    wait_until("the worker has counted", || !repo.cached("last").is_empty());
    assert_eq!(repo.sandbox.read("seen"), "roaming temp pathext\n");
}

#[test]
fn a_copy_that_is_running_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install"]);
    let copy = sandbox.path(".local/share/plimsoll/bin/plimsoll.exe");
    fs::write(&copy, [fs::read(BINARY).unwrap(), vec![0]].concat()).unwrap();
    // A worker waits for its ticket.
    let mut running = sandbox.command(&copy).arg("--worker").spawn().unwrap();
    let said = sandbox.run(&["install"]).to_string();
    running.kill().unwrap();
    running.wait().unwrap();
    assert!(said.starts_with("Copied") && fs::read(copy).unwrap() == fs::read(BINARY).unwrap());
}
