//! Installing the plugin, and what the line makes of its reports.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, NOW, Sandbox, files_under, in_repository, visible};

const SETTINGS: &str = ".claude/settings.json";
const PLUGIN: &str = ".claude/skills/plimsoll";
const MODULE: &str = ".claude/skills/plimsoll/hooks/register.ts";

fn recent_client() -> Sandbox {
    Sandbox::new().with_client("2.1.358")
}

/// As the real plugin wrote it, beside the recorded payload's 67,512 tokens.
fn report(sandbox: &Sandbox) -> Json {
    let category = |id, kind, tokens| json!({"id": id, "kind": kind, "tokens": tokens});
    json!({
        "sessionId": sandbox.payload()["session_id"], "time": NOW * 1000 - 4000,
        "mode": "plan", "theme": "light-daltonized",
        "servers": [{"name": "docs", "state": "connected"}, {"name": "jira", "state": "failed"}, {"name": "off", "state": "disabled"}],
        "context": {
            "responseTokens": 50_000, "modelWindow": 1_000_000, "totalTokens": 50_000,
            "window": 400_000, "compactsAt": 367_000, "memoryFiles": 1, "skills": 14,
            "categories": [
                category("system_prompt", "used", 2426), category("system_tools", "used", 22_643),
                category("system_tools_deferred", "deferred", 13_304), category("skills", "used", 2211),
                category("messages", "used", 22_720), category("autocompact_buffer", "buffer", 33_000),
                category("free_space", "free", 317_000),
            ],
        },
    })
}

/// The line, after `change` has had the report and the payload.
fn line(theme: &str, change: impl Fn(&mut Json, &mut Json)) -> String {
    let sandbox = Sandbox::new().theme(theme);
    let (mut report, mut payload) = (report(&sandbox), sandbox.payload());
    change(&mut report, &mut payload);
    sandbox.env("PLIMSOLL_PLUGIN_REPORT", report.to_string()).render(payload)
}

const ALL_FACTS: &str = "rows = [['mode', 'loaded', 'context', 'own'], ['context_parts']]\n\
    segments.context.format = '$until_compaction'\n\
    segments.own = { type = 'field', path = 'plugin.compacts_at' }";

#[test]
fn the_facts_show_with_the_payloads_fresher_count() {
    assert_snapshot!(line(ALL_FACTS, |_, _| {}), @"
    mode plan │ 1 memory file, 14 skills, 1 MCP server, MCP jira failed │ 299k │ 367000
    ▓██···············░░ (▓ system 25k, ▞ skills 2.2k, █ messages 40k)
    ");
}

#[test]
fn a_report_that_is_old_damaged_or_another_sessions_shows_nothing() {
    let changes: [fn(&mut Json, &mut Json); 5] = [
        |report, _| report["time"] = (NOW * 1000 - 16_000).into(),
        |report, _| report["time"] = u64::MAX.into(),
        |report, _| report["sessionId"] = "before /clear".into(),
        |report, payload| (report["sessionId"], payload["session_id"]) = (Json::Null, Json::Null),
        |report, _| *report = json!([7]),
    ];
    for change in changes {
        assert_eq!(line(ALL_FACTS, change), "–");
    }
}

#[test]
fn the_way_to_compaction_is_hidden_where_its_figures_do_not_belong_together() {
    let theme = "rows = ['context']\nsegments.context.format = '$until_compaction'";
    assert_eq!(line(theme, |report, _| report["context"]["modelWindow"] = 200_000.into()), "–");
    assert_eq!(line(theme, |report, _| report["context"]["compactsAt"] = Json::Null), "–");
    let compact = |payload: &mut Json| payload["context_window"]["current_usage"] = Json::Null;
    assert_eq!(line(theme, |_, payload| compact(payload)), "–", "measured before it");
    let measured_after = |report: &mut Json, payload: &mut Json| {
        compact(payload);
        report["context"]["responseTokens"] = Json::Null;
    };
    assert_eq!(line(theme, measured_after), "317k");
}

#[test]
fn the_default_line_speaks_of_compaction_once_it_is_near() {
    let at = |tokens: u64| {
        line("rows = ['context']", |report, _| report["context"]["compactsAt"] = tokens.into())
    };
    assert_eq!(at(85_000), "ctx ━━──────── 17% 68k");
    assert_eq!(at(84_000), "ctx ━━──────── 17% 68k, 16k to compaction");
    assert_eq!(at(60_000), "ctx ━━──────── 17% 68k, compaction due");
}

#[test]
fn claude_codes_theme_chooses_the_colours_and_the_rest_stays() {
    let drawn = |theme: &str, hosts: &str| {
        let sandbox = Sandbox::new().theme(theme).without_env("NO_COLOR");
        let mut report = report(&sandbox);
        report["theme"] = hosts.into();
        let sandbox = sandbox.env("PLIMSOLL_PLUGIN_REPORT", report.to_string());
        sandbox.render(sandbox.payload())
    };
    let both =
        "extends = ['nord', 'powerline']\nappearance = { dark = 'dracula', light = 'terminal' }";
    for (hosts, preset) in [("dark", "dracula"), ("light-ansi", "terminal"), ("auto", "nord")] {
        assert_eq!(
            drawn(both, hosts),
            drawn(&format!("extends = ['{preset}', 'powerline']"), hosts)
        );
    }
    let wrong = Sandbox::new().theme("appearance = { light = 'powerline', drak = 'nord' }");
    let mistakes = wrong.run(&["check"]).stdout;
    assert!(
        mistakes.contains("unknown colour preset `powerline`")
            && mistakes.contains("did you mean `dark`?"),
        "{mistakes}"
    );
}

#[test]
fn its_agents_are_drawn_in_the_lines_theme_with_their_cost() {
    let sandbox = recent_client();
    sandbox.run(&["install", "--theme", "ascii"]);
    let agent = |id, kind, status, usd| json!({"id": id, "type": kind, "kind": "local_agent", "status": status, "label": "Survey", "startTime": (NOW - 42) * 1000, "cost": {"usd": usd}});
    let mut agents = [agent("a", "Explore", "running", 0.126), agent("b", "teammate", "idle", 0.0)];
    let draw = |agents: &[Json]| {
        let input = json!({"workspace": {"project_dir": sandbox.path("project")}, "columns": 50, "agents": agents});
        let rows = sandbox.feed(sandbox.command(BINARY).arg("subagents"), input.to_string()).stdout;
        let content =
            |row| visible(serde_json::from_str::<Json>(row).unwrap()["content"].as_str().unwrap());
        rows.lines().map(content).collect::<Vec<_>>()
    };
    assert_snapshot!(draw(&agents).join("\n"), @"
    Explore  | Survey                    $0.13 | 42s >
    teammate | Survey                          |   - o
    ");
    agents[1]["parentId"] = "a".into();
    assert_eq!(draw(&agents)[1].len(), 48, "a nested row's connector takes two columns");
}

#[test]
fn it_is_installed_whole_and_leaves_nothing_behind() {
    let sandbox = recent_client();
    let before = "{\n  \"model\": \"opus\"\n}\n";
    sandbox.write(SETTINGS, before);
    assert!(
        sandbox
            .run(&["install", "--plugin"])
            .stdout
            .contains("The plugin is in ~/.claude/skills/plimsoll.")
    );
    for file in files_under(&in_repository("plugin")).iter().filter(|it| !it.ends_with("README.md"))
    {
        let installed =
            sandbox.path(PLUGIN).join(file.strip_prefix(in_repository("plugin")).unwrap());
        assert_eq!(fs::read(installed).unwrap(), fs::read(file).unwrap());
    }
    assert!(!sandbox.read(SETTINGS).contains("subagentStatusLine"));

    sandbox.run(&["install", "--local"]);
    sandbox.run(&["uninstall"]);
    assert!(sandbox.path(MODULE).exists(), "the project's line still uses it");
    assert!(sandbox.run(&["uninstall", "--local"]).stdout.contains("Removed the plugin"));
    assert_eq!(files_under(&sandbox.path(".claude")), [sandbox.path(SETTINGS)]);
    assert!(!sandbox.path(".claude/skills").exists());
    assert_eq!(sandbox.read(SETTINGS), before);
}

#[test]
fn installing_again_moves_the_old_setting_over_once_the_client_can() {
    let sandbox = Sandbox::new().with_client("2.1.310");
    assert!(
        sandbox.run(&["install", "--plugin"]).stderr.contains("needs Claude Code 2.1.326 or later")
    );
    assert!(!sandbox.path(SETTINGS).exists());
    sandbox.run(&["install", "--subagents"]);
    assert!(
        sandbox.read(SETTINGS).contains("subagentStatusLine") && !sandbox.path(PLUGIN).exists()
    );

    let sandbox = sandbox.with_client("2.2.0");
    assert!(
        sandbox.run(&["doctor"]).stdout.contains("`plimsoll install` moves its rows to the plugin")
    );
    sandbox.run(&["install"]);
    assert!(
        !sandbox.read(SETTINGS).contains("subagentStatusLine") && sandbox.path(MODULE).exists()
    );
    sandbox.run(&["uninstall"]);
    assert_eq!(files_under(&sandbox.path(".claude")), [] as [std::path::PathBuf; 0]);
}

#[test]
fn another_versions_files_are_found_and_renewed() {
    let sandbox = recent_client();
    let own = sandbox.place_binary("bin");
    let run = |arguments: &[&str]| sandbox.feed(sandbox.command(&own).args(arguments), "").stdout;
    run(&["install", "--renew-plugin"]);
    assert!(!sandbox.path(PLUGIN).exists());
    run(&["install", "--plugin"]);
    for renewal in [&["install"][..], &["install", "--renew-plugin"]] {
        sandbox.write(MODULE, "// of another version");
        assert!(
            run(&["doctor"])
                .contains("PROBLEM  The plugin in ~/.claude/skills/plimsoll is damaged")
        );
        run(renewal);
        assert!(run(&["doctor"]).contains("is this version's"));
    }
}

#[test]
fn a_folder_of_that_name_or_the_marketplaces_copy_is_left_alone() {
    let sandbox = recent_client();
    let theirs = sandbox.write(".claude/skills/plimsoll/SKILL.md", "mine");
    assert!(sandbox.run(&["install", "--plugin"]).stderr.contains("is not Plimsoll's"));
    sandbox.write(SETTINGS, r#"{"enabledPlugins": {"plimsoll@plimsoll": true}}"#);
    assert_eq!(sandbox.run(&["install", "--plugin"]).code, Some(0));
    sandbox.run(&["uninstall"]);
    assert_eq!(files_under(&sandbox.path(PLUGIN)), [theirs]);
}

#[test]
fn rows_are_not_handed_to_a_plugin_that_is_switched_off() {
    for name in ["plimsoll@plimsoll", "plimsoll@skills-dir"] {
        let sandbox = recent_client();
        sandbox.write(SETTINGS, json!({"enabledPlugins": {name: false}}).to_string());
        assert!(
            sandbox
                .run(&["install", "--plugin"])
                .stderr
                .contains(&format!("claude plugin enable {name}"))
        );
        sandbox.run(&["install", "--subagents"]);
        sandbox.run(&["install"]);
        assert!(
            sandbox.read(SETTINGS).contains("subagentStatusLine") && !sandbox.path(PLUGIN).exists()
        );
    }
}

#[test]
fn rows_are_not_handed_to_a_plugin_that_managed_settings_keep_from_loading() {
    let (skills, other) =
        (json!({"source": "skills-dir"}), json!({"source": "github", "repo": "a/b"}));
    let guard =
        json!({"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": true}}});
    for (policy, forbidding_key) in [
        (json!({"strictKnownMarketplaces": [other]}), Some("strictKnownMarketplaces")),
        (json!({"blockedMarketplaces": [skills]}), Some("blockedMarketplaces")),
        (json!({"pluginConfigs": guard}), Some("allowManagedModsOnly")),
        (json!({"strictKnownMarketplaces": [other, skills], "blockedMarketplaces": [other]}), None),
    ] {
        let sandbox = recent_client();
        sandbox.run(&["install", "--plugin"]);
        sandbox.write("managed/managed-settings.json", policy.to_string());
        let run =
            |arguments: &[&str]| sandbox.run(&[arguments, &["--managed=../managed"]].concat());
        run(&["install", "--subagents"]);
        run(&["install"]);
        assert_eq!(sandbox.read(SETTINGS).contains("subagentStatusLine"), forbidding_key.is_some());
        let (refusal, report) = (run(&["install", "--plugin"]).stderr, run(&["doctor"]).stdout);
        match forbidding_key {
            Some(key) => {
                assert!(refusal.contains(key) && report.contains(key), "{refusal}{report}")
            }
            None => assert_eq!(refusal, ""),
        }
        assert!(!report.contains("moves its rows"), "{report}");
    }
}

#[test]
fn the_plugin_stays_while_a_script_of_the_users_draws_the_line() {
    let sandbox = recent_client();
    sandbox.run(&["install", "--plugin"]);
    sandbox.write("line.sh", "plimsoll | tr a b");
    sandbox.write(SETTINGS, json!({"statusLine": {"command": "sh ~/line.sh"}}).to_string());
    sandbox.run(&["uninstall", "--local"]);
    assert!(sandbox.path(MODULE).exists());
}

#[test]
fn the_manifests_agree_with_the_program() {
    let read =
        |path| serde_json::from_slice::<Json>(&fs::read(in_repository(path)).unwrap()).unwrap();
    let manifest = read("plugin/.claude-plugin/plugin.json");
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    let listed = &read(".claude-plugin/marketplace.json")["plugins"][0];
    assert_eq!((&listed["name"], &listed["source"]), (&manifest["name"], &json!("./plugin")));
}

#[test]
fn every_command_and_the_theme_in_the_skill_work() {
    let skill = fs::read_to_string(in_repository("plugin/skills/statusline/SKILL.md")).unwrap();
    let example = skill.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    let sandbox = Sandbox::new().theme(example);
    let commands: Vec<_> =
        skill.split('`').filter_map(|code| code.strip_prefix("plimsoll ")).collect();
    for wanted in ["show", "hide", "use", "segments", "check", "preview"] {
        assert!(commands.iter().any(|command| command.starts_with(wanted)), "{wanted}");
    }
    let rule = |line| str::strip_prefix(line, "  - Bash(plimsoll ")?.strip_suffix(')');
    let allowed: Vec<_> = skill.lines().filter_map(rule).collect();
    // No session has been drawn in this home.
    for command in commands {
        let arguments: Vec<_> = command.split(' ').collect();
        let run = sandbox.run(&arguments);
        assert_eq!(run.code, Some(0), "{command}: {run}");
        let with_any_arguments = format!("{} *", arguments[0]);
        assert!(allowed.iter().any(|it| *it == command || *it == with_any_arguments), "{command}");
    }
}
