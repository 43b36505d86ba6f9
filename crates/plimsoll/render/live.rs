//! Draws for Claude Code, on time whatever hangs.
//!
//! The main thread does the work, since handing it to another would take longer than most of it.
//! A watchdog touches no file: it adds threads when the work is held up, and at the deadline it
//! prints what there is and ends the process.

use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Instant;

use plimsoll_claude::Project;
use plimsoll_claude::settings::Settings;
use plimsoll_core::{RegistryLookup, catch_panic};
use plimsoll_theme::{Layout, Theme, ThemeSource};

use super::last;
use super::notice::Notice;
use super::run::{Chore, THREAD_DELAY, Tasks, time_allowed};
use super::screen::TerminalSize;
use super::session::Session;
use crate::App;

const FAILURE: &str = "plimsoll failed: run `plimsoll explain`\n";
const THEME_IS_LATE: &str = "the theme could not be read in time";

struct Live<'a> {
    app: &'a App,
    terminal: TerminalSize,
    started: Instant,
    /// Taken by the first thread to have a theme.
    session: Mutex<Option<Session>>,
    session_taken: Condvar,
    plan: OnceLock<Plan>,
    settings: Arc<OnceLock<Settings>>,
    /// Held from the start of printing to the end of the process.
    output: Mutex<()>,
}

struct Plan {
    theme: Theme,
    notice: Option<Notice>,
    tasks: Arc<Tasks>,
}

/// Prints the line and ends the process, which succeeds whatever happens: the host shows nothing
/// of a command that fails.
pub fn draw_and_exit(app: &App, theme: ThemeSource, session: Session) -> ! {
    let (project, appearance) = (session.project_dir(), session.appearance());
    let live = Live {
        app,
        terminal: TerminalSize::from_env(),
        started: Instant::now(),
        session: Some(session).into(),
        session_taken: Condvar::new(),
        plan: OnceLock::new(),
        settings: Arc::default(),
        output: Mutex::default(),
    };
    thread::scope(|scope| {
        let watchdog = thread::Builder::new().spawn_scoped(scope, || live.finish(|| live.watch()));
        live.finish(|| {
            let plan = live.plan(app.load_theme_in(appearance, theme, project.as_deref()), None);
            if watchdog.is_ok() {
                plan.tasks.work();
                // Other threads have the rest, and the watchdog waits for them.
                while !plan.tasks.is_done() {
                    thread::park();
                }
            } else {
                plan.tasks.work_without_blocking();
            }
            plan
        })
    })
}

impl Live<'_> {
    fn watch(&self) -> &Plan {
        // By then the theme is nearly always there, and nobody has to wake this thread.
        thread::sleep(THREAD_DELAY);
        let patience = time_allowed(&Layout::default()) * 4 / 5;
        let session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.session_taken.wait_timeout_while(session, patience, |it| it.is_some());
        let is_theme_late = waited.unwrap_or_else(PoisonError::into_inner).1.timed_out();
        let plan = if is_theme_late {
            self.plan(self.app.load_theme(ThemeSource::Default, None), Some(THEME_IS_LATE))
        } else {
            self.plan.wait()
        };
        plan.tasks.wait();
        plan
    }

    /// Queues the work under this theme, unless another thread has come first with its own.
    fn plan(&self, theme: Theme, problem: Option<&str>) -> &Plan {
        let session = self.session.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some(mut session) = session else { return self.plan.wait() };
        self.session_taken.notify_all();
        let problem = session.problem.take().or(problem.map(str::to_owned));
        let notice = problem.map(Notice::new).or_else(|| Notice::of_theme(&theme));
        let chores = self.chores(&session);
        let tasks = Tasks::new(&theme, session, chores, self.started);
        self.plan.get_or_init(|| Plan { theme, notice, tasks })
    }

    fn chores(&self, session: &Session) -> Vec<Chore> {
        let (terminal, folders) = (self.terminal, self.app.folders.clone());
        let (settings, project) = (Arc::clone(&self.settings), session.project_dir());
        let mut chores: Vec<Chore> = vec![Box::new(move |cx| drop(last::remember(cx, terminal)))];
        if terminal.has_size() {
            chores.push(Box::new(move |_| {
                let project = project.as_deref().map(Project::at);
                settings.get_or_init(|| Settings::read(&folders, project.as_ref()));
            }));
        }
        chores.extend(self.app.registry.observers().iter().map(|&it| Box::new(it) as Chore));
        chores
    }

    /// Prints what there is once `run` has returned, unless the other thread is doing so.
    fn finish<'a>(&'a self, run: impl FnOnce() -> &'a Plan) -> ! {
        let plan = catch_panic(run);
        let _output = self.output.lock();
        let text = plan.and_then(|plan| catch_panic(|| self.draw(plan)));
        let mut stdout = io::stdout();
        let _ = stdout.write_all(text.as_deref().unwrap_or(FAILURE).as_bytes());
        let _ = stdout.flush();
        plimsoll_core::exit(0)
    }

    fn draw(&self, plan: &Plan) -> String {
        let unread = Settings::default();
        let settings = self.settings.get().unwrap_or(&unread);
        let notice = plan.notice.clone().or_else(|| settings.refusal().map(Notice::new));
        let screen = self.terminal.screen(&plan.theme, settings);
        super::draw(&plan.theme, &plan.tasks.take_reports(), notice.as_ref(), &screen).text()
    }
}
