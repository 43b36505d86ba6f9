//! The six segments that follow the transcript, on sessions of every size.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use plimsoll_api::units;
use serde_json::{Value as Json, json};

use super::home::ScratchHome;
use super::measure::{Case, compare};

const THEME: &str = r#"
rows = [["tools", "agents", "todos"], ["tokens", "compactions", "mode"]]
segments.tokens.format = "tokens $total."
"#;

/// Transcripts are kept between runs. Raise this when they would come out differently.
const GENERATION: u32 = 1;

const SUBAGENT_BYTES: u64 = 500_000;
const TASKS: u32 = 6;
const FIRST_READS: usize = 3;
const FIRST_READ_TARGET_MB_PER_SECOND: f64 = 500.0;

pub fn run() {
    measure(&[("100 KB", 100_000), ("200 MB", 200_000_000)]);
}

pub fn run_huge() {
    measure(&[("2 GB", 2_000_000_000)]);
}

fn measure(sizes: &[(&'static str, u64)]) {
    let mut sessions: Vec<_> =
        sizes.iter().map(|&(name, bytes)| Session::new(name, bytes)).collect();

    println!("\n### The first read of a transcript\n");
    println!("| median of {FIRST_READS} | subagents | first line ms | totals ms | MB/s | target |");
    println!("|---|--:|--:|--:|--:|--:|");
    sessions.iter().for_each(Session::report_first_read);

    let plain = ScratchHome::new();
    let baselines =
        || [plain.cat(&plain.payload()), plain.render("default line", &plain.payload())];
    let warm = sessions.iter().map(|session| session.case().expect(&session.total()).at_most(2.3));
    compare("A transcript that has not changed", baselines().into_iter().chain(warm));

    let growing = sessions.iter_mut().map(|session| {
        let case = session.case().expect("Explore").at_most(2.3);
        let mut file = File::options().append(true).open(&session.transcript).unwrap();
        case.before_each(move || file.write_all(session.writer.step().as_bytes()).unwrap())
    });
    compare("A transcript that grows by a tool call", baselines().into_iter().chain(growing));
    for session in &sessions {
        assert!(session.case().output().contains(&session.total()), "{}", session.name);
    }
}

struct Session {
    name: &'static str,
    bytes: u64,
    place: ScratchHome,
    transcript: PathBuf,
    writer: Writer,
}

impl Session {
    fn new(name: &'static str, size: u64) -> Self {
        let folder =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("transcript-{GENERATION}-{size}"));
        let (transcript, record) = (folder.join("session.jsonl"), folder.join("made.json"));
        if !record.exists() {
            fs::write(&record, json!(generate(&transcript, size)).to_string()).unwrap();
        }
        let [bytes, main_bytes, tokens]: [u64; 3] =
            serde_json::from_slice(&fs::read(record).unwrap()).unwrap();
        // An earlier run has made it grow.
        File::options().write(true).open(&transcript).unwrap().set_len(main_bytes).unwrap();

        let place = ScratchHome::with_theme(THEME);
        let id = place.payload()["session_id"].as_str().unwrap().to_owned();
        for number in 1..=TASKS {
            let status = ["completed", "in_progress", "pending"][number as usize % 3];
            let task = json!({"id": number.to_string(), "subject": "Cover the parser",
                "description": "Every kind of entry", "status": status, "blocks": [], "blockedBy": []});
            place.write(&format!(".claude/tasks/{id}/{number}.json"), format!("{task:#}"));
        }
        Self { name, bytes, place, transcript, writer: Writer { tokens, ..Writer::new(2) } }
    }

    fn case<'a>(&self) -> Case<'a> {
        let mut payload = self.place.payload();
        payload["transcript_path"] = json!(self.transcript);
        self.place.render(self.name, &payload)
    }

    fn total(&self) -> String {
        format!("tokens {}.", units::count(self.writer.tokens))
    }

    /// From an empty cache until a render shows the totals, with the files in the page cache.
    fn report_first_read(&self) {
        let (mut case, total) = (self.case(), self.total());
        let read = |_| {
            drop(fs::remove_dir_all(self.place.path(".cache")));
            let started = Instant::now();
            let mut line = case.output();
            let first_line = started.elapsed();
            while !line.contains(&total) {
                assert!(line.contains('…') && started.elapsed().as_secs() < 300, "{line:?}");
                thread::sleep(Duration::from_millis(10));
                line = case.output();
            }
            [started.elapsed(), first_line]
        };
        let mut times: Vec<_> = (0..FIRST_READS).map(read).collect();
        times.sort();
        let [totals, first_line] = times[FIRST_READS / 2].map(|time| time.as_secs_f64() * 1e3);
        let speed = self.bytes as f64 / 1e3 / totals;
        let target = match self.bytes {
            // This mostly times starting a process.
            ..10_000_000 => String::new(),
            _ if speed < FIRST_READ_TARGET_MB_PER_SECOND => {
                format!("{FIRST_READ_TARGET_MB_PER_SECOND} **missed**")
            }
            _ => FIRST_READ_TARGET_MB_PER_SECOND.to_string(),
        };
        let (name, subagents) = (self.name, subagents(self.bytes));
        println!(
            "| {name} | {subagents} | {first_line:.2} | {totals:.1} | {speed:.0} | {target} |"
        );
    }
}

/// They write a quarter of a session.
fn subagents(size: u64) -> u64 {
    (size / 4 / SUBAGENT_BYTES).max(1)
}

/// Returns the bytes in all, those of the main transcript, and the tokens.
fn generate(transcript: &Path, size: u64) -> [u64; 3] {
    let folder = transcript.with_extension("").join("subagents");
    fs::create_dir_all(&folder).unwrap();
    let mut writer = Writer::new(1);
    let mut main = BufWriter::new(File::create(transcript).unwrap());
    let (mut bytes, mut main_bytes) = (0, 0);
    let count = subagents(size);
    for number in 1..=count {
        let id = format!("a{:016x}", writer.rng.u64(..));
        let mut text = String::new();
        writer.is_sidechain = true;
        while (text.len() as u64) < size / 4 / count {
            text += &writer.step();
        }
        writer.is_sidechain = false;
        fs::write(folder.join(format!("agent-{id}.jsonl")), &text).unwrap();
        fs::write(folder.join(format!("agent-{id}.meta.json")), r#"{"agentType":"Explore"}"#)
            .unwrap();
        bytes += text.len() as u64;

        let mut text = String::new();
        while bytes + (text.len() as u64) < size * number / count {
            text += &writer.step();
        }
        text += &writer.subagent(&id, number < count);
        main.write_all(text.as_bytes()).unwrap();
        bytes += text.len() as u64;
        main_bytes += text.len() as u64;
    }
    main.flush().unwrap();
    [bytes, main_bytes, writer.tokens]
}

/// Makes up entries in the shapes of recorded ones.
struct Writer {
    rng: Rng,
    is_sidechain: bool,
    tokens: u64,
}

const SESSION: &str = "651a58ca-7051-40b2-a569-81e4588ca8e2";
const TIME: &str = "2026-01-02T07:41:41.238Z";
const SOURCE: &str = concat!(include_str!("measure.rs"), include_str!("../../LICENSE-APACHE"));

impl Writer {
    fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), is_sidechain: false, tokens: 0 }
    }

    /// One request: a response that calls a tool, its result, and the bookkeeping around them.
    fn step(&mut self) -> String {
        let path = format!("/home/dev/project/src/part_{}.rs", self.rng.u8(..));
        let (short, long) = (self.text(300), self.text(1500));
        let mut lines = match self.rng.u16(..1000) {
            0 => {
                let data: String = (0..400_000).map(|_| self.rng.alphanumeric()).collect();
                let image = json!([{"type": "image", "source": {"type": "base64", "data": data}}]);
                let outcome = json!({"type": "image", "file": {"base64": data}});
                self.call("Read", json!({"file_path": "/home/dev/screen.png"}), image, outcome)
            }
            1..400 => {
                let outcome = json!({"type": "text", "file": {"filePath": path, "content": long}});
                self.call("Read", json!({"file_path": path}), json!(long), outcome)
            }
            400..600 => {
                let input = json!({"file_path": path, "old_string": short, "new_string": short});
                let patch: Vec<_> = short.lines().collect();
                let outcome = json!({"originalFile": long, "structuredPatch": [{"lines": patch}]});
                self.call("Edit", input, json!("The file has been updated."), outcome)
            }
            600..700 => self.call(
                "Grep",
                json!({"pattern": "fn main"}),
                json!(short),
                json!({"numFiles": 3}),
            ),
            _ => {
                let input =
                    json!({"command": "cargo test --workspace", "description": "Run the tests"});
                let outcome = json!({"stdout": short, "stderr": "", "interrupted": false});
                self.call("Bash", input, json!(short), outcome)
            }
        };
        let hashes: Vec<_> = (0..16).map(|_| self.id("") + &self.id("")).collect();
        lines += &line(json!({"type": "api-request", "sessionId": SESSION, "timestamp": TIME,
            "params": {"model": "claude-opus-5-6", "max_tokens": 128_000}, "tail": hashes}));
        if self.rng.u8(..8) == 0 && !self.is_sidechain {
            lines += &line(
                json!({"type": "permission-mode", "permissionMode": "acceptEdits", "sessionId": SESSION}),
            );
            lines +=
                &line(json!({"type": "file-history-snapshot", "snapshot": {"backups": hashes}}));
            lines +=
                &self.entry(json!({"type": "user", "message": {"role": "user", "content": short}}));
            lines += &self.entry(
                json!({"attachment": {"type": "file", "content": long}, "type": "attachment"}),
            );
        }
        if self.rng.u16(..400) == 0 {
            lines += &self.entry(json!({"type": "system", "subtype": "compact_boundary"}));
        }
        lines
    }

    fn subagent(&mut self, id: &str, finishes: bool) -> String {
        let input = json!({"description": "Survey the code", "subagent_type": "Explore", "prompt": self.text(600)});
        let outcome = json!({"isAsync": true, "status": "async_launched", "agentId": id});
        let mut lines = self.call("Agent", input, json!("Launched."), outcome);
        if finishes {
            let notice =
                format!("<task-notification>\n<task-id>{id}</task-id>\n{}", self.text(2000));
            lines += &line(
                json!({"type": "queue-operation", "operation": "enqueue", "timestamp": TIME, "content": notice}),
            );
        }
        lines
    }

    fn call(&mut self, tool: &str, input: Json, result: Json, outcome: Json) -> String {
        let (message, call) = (self.id("msg_"), self.id("toolu_"));
        let [written, read, output] = [4000, 150_000, 900].map(|most| self.rng.u64(1..most));
        self.tokens += 3 + written + read + output;
        let usage = json!({"input_tokens": 3, "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read, "output_tokens": output,
            "output_tokens_details": {"thinking_tokens": 0},
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": written},
            "inference_geo": "", "iterations": [], "speed": "standard", "fallback_credit": null});
        let signature: String = (0..600).map(|_| self.rng.alphanumeric()).collect();
        let blocks = [
            json!({"type": "thinking", "thinking": self.text(200), "signature": signature}),
            json!({"type": "text", "text": self.text(100)}),
            json!({"type": "tool_use", "id": call, "name": tool, "input": input}),
        ];
        let mut lines = String::new();
        for (index, block) in blocks.iter().skip(self.rng.usize(..3)).enumerate() {
            let message = json!({"id": message, "type": "message", "role": "assistant",
                "model": "claude-opus-5-6", "content": [block], "stop_reason": "tool_use",
                "stop_sequence": null, "usage": usage, "stop_details": null});
            let request = self.id("req_");
            lines += &self.entry(json!({"message": message, "apiBlockIndex": index, "requestId": request,
                "requestedModel": "claude-opus-5-6", "promptCacheRequested": "5m", "type": "assistant",
                "effort": "medium", "perTurnEffort": "medium", "madeBy": "model"}));
        }
        let content = json!([{"tool_use_id": call, "type": "tool_result", "content": result}]);
        lines
            + &self.entry(json!({"promptId": SESSION, "type": "user",
            "message": {"role": "user", "content": content}, "toolUseResult": outcome,
            "permissionDecision": {"decision": "accept", "source": "config"}}))
    }

    /// A line of the conversation, with the fields that they all have.
    fn entry(&mut self, own: Json) -> String {
        let mut entry =
            json!({"parentUuid": self.id("0000-4000-80"), "isSidechain": self.is_sidechain});
        let last = json!({"uuid": self.id("0000-4000-80"), "timestamp": TIME, "session_id": SESSION,
            "userType": "external", "entrypoint": "cli", "cwd": "/home/dev/project",
            "sessionId": SESSION, "version": "2.1.358", "gitBranch": "main"});
        for mut fields in [own, last] {
            entry.as_object_mut().unwrap().append(fields.as_object_mut().unwrap());
        }
        line(entry)
    }

    fn id(&mut self, prefix: &str) -> String {
        format!("{prefix}{:024x}", self.rng.u128(..) >> 32)
    }

    /// Code or prose, from an eighth to eight times the typical length.
    fn text(&mut self, typical: usize) -> String {
        let length = typical as f64 * 8f64.powf(self.rng.f64() * 2.0 - 1.0);
        let start = SOURCE.floor_char_boundary(self.rng.usize(..SOURCE.len()));
        SOURCE[start..].chars().chain(SOURCE.chars()).take(length as usize).collect()
    }
}

fn line(json: Json) -> String {
    json.to_string() + "\n"
}
