//! The task that a run is for: whether it can still end, and making a test that task.

use std::path::Path;

use mlua::{Function, Table};

use super::activity::Activity;
use super::errors::{UncaughtError, to_app_error};
use super::runtime::Runtime;
use super::scheduler::{Job, JobId, JobInfo, JobKind, Wait};
use crate::app::Error;
use crate::app::files::is_same_file;

/// A task that a test has started, and that had not ended when the test's function returned.
pub struct LeftTask(JobId);

impl Runtime {
    /// What the script's main chunk, or the test, waits for. `None` once it has ended.
    pub fn main_wait(&self) -> Option<Wait> {
        self.context.scheduler.borrow().get(self.context.main_task.get()?)?.wait
    }

    /// Whether something is left that keeps no run going, but might still wake a task.
    pub fn has_background_activity(&self) -> bool {
        self.context.scheduler.borrow().has_timers() || self.session().world.are_fixtures_at_work()
    }

    /// Raises an error on the line where the main task waits. `word` makes the message of what that waits for.
    pub fn fail_main_task(&self, word: impl FnOnce(&str) -> String) {
        let context = &self.context;
        let chain = self.chain_of_waits();
        let activities: Vec<_> = chain.iter().filter_map(|&id| Activity::of(context, id)).collect();
        let (Some(first), Some(last)) = (activities.first(), activities.last()) else { return };
        let waits = if first.at == last.at {
            last.waits.clone()
        } else {
            format!("for {}, which waits {}", last.at, last.waits)
        };
        let subject = chain.iter().rev().find_map(|&id| context.scheduler.borrow().get(id)?.subject);
        context.speak_of(subject);
        let error =
            UncaughtError { message: format!("{}: {}", first.at, word(&waits)), traceback: String::new() };
        let always_print = true;
        context.log_error(&error, "", always_print);
        context.speak_of(None);
    }

    /// The main task, the task whose end that waits for, and so on.
    fn chain_of_waits(&self) -> Vec<JobId> {
        let scheduler = self.context.scheduler.borrow();
        let mut chain = Vec::from_iter(self.context.main_task.get());
        while let Some(Wait::End(next)) = chain.last().and_then(|&id| scheduler.get(id)?.wait)
            && matches!(scheduler.get(next), Some(Job { kind: JobKind::Task(_), .. }))
            && !chain.contains(&next)
        {
            chain.push(next);
        }
        chain
    }

    /// Lets the script call `test`. Call this before it starts.
    pub fn allow_tests(&self) -> Result<(), Error> {
        self.lua
            .create_table()
            .and_then(|tests| self.context.internals.raw_set("tests", tests))
            .map_err(to_app_error)
    }

    /// The name and the function of each test, in the order in which they were given.
    fn tests(&self) -> Vec<(String, Function)> {
        let read = || -> mlua::Result<_> {
            let tests: Vec<Table> = self.context.internals.raw_get("tests")?;
            tests.iter().map(|test| Ok((test.raw_get("name")?, test.raw_get("action")?))).collect()
        };
        read().unwrap_or_default()
    }

    pub fn test_names(&self) -> Vec<String> {
        self.tests().into_iter().map(|(name, _)| name).collect()
    }

    /// Makes a test the main task, and runs it up to its first wait. False if there is no such test.
    pub fn start_test(&self, name: &str) -> Result<bool, Error> {
        let Self { context, lua } = self;
        let Some((_, action)) = self.tests().into_iter().find(|(known, _)| known == name) else {
            return Ok(false);
        };
        let info = JobInfo { load: context.running_load(), ..context.info_for(&action) };
        let task = context.internal("run_test").and_then(|run| context.spawn(lua, run, info, action));
        context.main_task.set(Some(task.map_err(to_app_error)?));
        Ok(true)
    }

    /// The tasks that the test has started with functions of its own file, and that could still end.
    pub fn tasks_left_by_test(&self, file: &Path) -> Vec<LeftTask> {
        let scheduler = self.context.scheduler.borrow();
        let is_in_file =
            |site: &str| site.rsplit_once(':').is_some_and(|(name, _)| is_same_file(name.as_ref(), file));
        let ids = scheduler.ids(|job| {
            matches!(job.kind, JobKind::Task(_)) && job.info.bot.is_none() && is_in_file(&job.info.site)
        });
        let later = ids.into_iter().filter(|&id| Some(id) > self.context.main_task.get());
        later
            .filter(|&id| scheduler.get(id).is_some_and(|job| !self.loops_for_ever(job)))
            .map(LeftTask)
            .collect()
    }

    pub fn make_main_task(&self, LeftTask(id): LeftTask) {
        self.context.main_task.set(Some(id));
    }

    /// Whether a task is inside a function that is written never to end, as a watcher is. No run could show that.
    fn loops_for_ever(&self, job: &Job) -> bool {
        let JobKind::Task(thread) = &job.kind else { return false };
        let spans =
            self.context.internal("function_spans").and_then(|spans| spans.call::<Vec<Table>>(thread));
        let is_endless = |span: &Table| -> mlua::Result<bool> {
            let (file, lines): (String, _) =
                (span.raw_get("file")?, span.raw_get("first")?..=span.raw_get("last")?);
            Ok(is_endless_loop(&self.context.script_lines.borrow().text(job.info.load, &file, lines)))
        };
        spans.unwrap_or_default().iter().any(|span| is_endless(span).unwrap_or(false))
    }

    /// Whether the test's function has run to its end. A task may also end by being cancelled.
    pub fn has_test_returned(&self) -> bool {
        self.context.internals.raw_get("has_test_returned").unwrap_or(false)
    }
}

/// Whether some Lua has a loop with no condition, and no way out of one.
fn is_endless_loop(source: &str) -> bool {
    let words: Vec<_> = source
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let has_loop = words.array_windows().any(|pair| matches!(pair, ["while", "true"] | ["until", "false"]));
    has_loop && !words.iter().any(|word| ["break", "return", "goto"].contains(word))
}
