//! Reloading the files that have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use mlua::Table;

use super::authoring_script::AuthoringScript;
use super::budget::Limits;
use super::errors::{SCRIPT, to_app_error};
use super::loading::OnError;
use super::runtime::Runtime;
use crate::app::{Error, Reopened, WatchedFile, Watcher, Worker};

/// What a watched file holds. Changes are reloaded in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reloadable {
    Config,
    Level,
    /// The graph of the class with this index.
    Graph(usize),
    Authoring(AuthoringScript),
    Script,
}

impl Reloadable {
    /// What the errors and warnings of a reload are about.
    fn subject(self) -> String {
        match self {
            Self::Config => "config".into(),
            Self::Level => "level".into(),
            Self::Graph(class) => format!("waypoints {class}"),
            Self::Authoring(script) => script.name().into(),
            Self::Script => SCRIPT.into(),
        }
    }
}

/// Reloads files in order. A level or a class is built in the background, and the files after it wait.
/// A broken file is reported, and leaves things as they were.
#[derive(Default)]
pub struct Reloader {
    watcher: Watcher,
    queue: BTreeMap<Reloadable, PathBuf>,
    /// Builds what the first file in the queue needs.
    worker: Option<Worker<Reopened>>,
    /// The number of the console's last line before the reload of that file began.
    line_before: Option<u64>,
}

impl Reloader {
    /// Takes note of the files that the world has come from so far. Call this before and after its script starts.
    pub fn watch(&mut self, runtime: &Runtime) {
        self.watcher.watch(runtime.watched_files());
    }

    /// Adds the files that have changed.
    pub fn add_changed(&mut self, runtime: &Runtime) {
        let changed = self.watcher.changes(runtime.watched_files());
        self.add(runtime, &changed);
    }

    /// Adds the files whose saves are over. That costs nothing before [`Self::next_look`].
    pub fn add_saved(&mut self, runtime: &Runtime) {
        let changed = self.watcher.settled_changes(|| runtime.watched_files());
        self.add(runtime, &changed);
    }

    pub fn next_look(&self) -> Instant {
        self.watcher.next_look()
    }

    pub(super) fn add(&mut self, runtime: &Runtime, changed: &[PathBuf]) {
        if changed.is_empty() {
            return;
        }
        for (path, content) in runtime.reloadables().into_iter().filter(|(path, _)| changed.contains(path)) {
            self.queue.entry(content).or_insert(path);
            if content <= Reloadable::Level {
                self.worker = None;
            }
        }
    }

    /// Reloads all that can be reloaded without waiting.
    pub fn poll(&mut self, runtime: &Runtime) {
        let waiting = self.queue.len();
        while let Some((&content, _)) = self.queue.first_key_value() {
            let last_line = *self.line_before.get_or_insert(runtime.session().console.transcript.count());
            let Some(outcome) = self.reload(runtime, content) else { break };
            self.line_before = None;
            if let Some((_, path)) = self.queue.pop_first() {
                runtime.report_reload(content, &path, last_line, outcome);
            }
        }
        if self.queue.len() < waiting {
            self.watch(runtime);
        }
    }

    /// Reloads all that has been added.
    pub fn finish(&mut self, runtime: &Runtime) {
        self.poll(runtime);
        while let Some(worker) = &mut self.worker {
            worker.wait(&mut runtime.session().console);
            self.poll(runtime);
        }
    }

    /// `None` while the file is being built in the background.
    fn reload(
        &mut self,
        runtime: &Runtime,
        content: Reloadable,
    ) -> Option<Result<Option<&'static str>, Error>> {
        Some(match content {
            Reloadable::Config => self.reopen(runtime, content)?.map(|()| Some("config")),
            Reloadable::Level => self.reopen(runtime, content)?.map(|()| Some("level")),
            Reloadable::Graph(class) => {
                runtime.session().sync_graph(class).map(|changed| changed.then_some("waypoints"))
            }
            Reloadable::Authoring(script) => {
                runtime.reload_authoring_script(script).map(|()| Some(script.name()))
            }
            Reloadable::Script => runtime.reload_script().map(|()| Some("script")),
        })
    }

    fn reopen(&mut self, runtime: &Runtime, content: Reloadable) -> Option<Result<(), Error>> {
        let mut session = runtime.session();
        let reopened = match &mut self.worker {
            Some(worker) => worker.poll(&mut session.console)?,
            None => match session.reopen(content == Reloadable::Level) {
                Ok(reopening) if reopening.is_quick() => reopening.build(&mut session.console),
                Ok(reopening) => {
                    let task = format!(
                        "reloading the {}",
                        if content == Reloadable::Level { "level" } else { "config" }
                    );
                    self.worker =
                        Some(session.workers.start(task, |mut console| reopening.build(&mut console)));
                    return None;
                }
                Err(error) => Err(error),
            },
        };
        drop(session);
        self.worker = None;
        Some(reopened.and_then(|reopened| runtime.apply_reopened(reopened)))
    }
}

impl Runtime {
    /// Every file that the running world came from, or would have come from had it been there. A frozen world has none.
    fn watched_files(&self) -> Vec<WatchedFile> {
        if self.session().sources.is_frozen {
            return Vec::new();
        }
        let stamp = |path: &Path| self.context.loads.borrow().sources.get(path).copied();
        self.reloadables().into_iter().map(|(path, _)| (path.clone(), stamp(&path))).collect()
    }

    /// Says how a reload has ended. That has the name of what was reloaded, or `None` if nothing had really changed.
    /// What was said of the same file up to the console's `last_line` no longer holds.
    fn report_reload(
        &self,
        content: Reloadable,
        path: &Path,
        last_line: u64,
        outcome: Result<Option<&str>, Error>,
    ) {
        let path = path.display().to_string();
        let mut session = self.session();
        match &outcome {
            Ok(Some(_)) => session.console.note(&format!("reloaded {path}")),
            Ok(None) => {}
            Err(error) => {
                session.console.error(format!("not reloaded, so the last good version carries on: {error}"))
            }
        }
        session.console.transcript.withdraw(last_line, &content.subject(), &path);
        session.console.transcript.attribute(last_line, &content.subject());
        drop(session);
        if let Ok(Some(what)) = outcome {
            self.context.report(self.context.emit(&self.lua, "reload", (what, path)));
        }
    }

    fn reloadables(&self) -> Vec<(PathBuf, Reloadable)> {
        let session = self.session();
        let mut files = Vec::new();
        files.extend(session.sources.config_path().map(|path| (path, Reloadable::Config)));
        files.extend(session.level_files.iter().map(|path| (path.clone(), Reloadable::Level)));
        for class in 0..session.world.classes.len() {
            files.push((session.graph_path(class).into(), Reloadable::Graph(class)));
        }
        for script in AuthoringScript::GLOBAL {
            let path = script.path_in(&session.config, &session.sources);
            files.extend(path.map(|path| (path, Reloadable::Authoring(script))));
        }
        let loads = self.context.loads.borrow();
        files.extend(loads.sources.keys().map(|path| (path.clone(), Reloadable::Script)));
        files
    }

    fn reload_authoring_script(&self, script: AuthoringScript) -> Result<(), Error> {
        self.install_modules(self.load_modules(vec![(script, script.current_path(&self.context))])?);
        Ok(())
    }

    fn reload_script(&self) -> Result<(), Error> {
        self.context.flush_error_counts();
        let Some(script) = &self.context.script else {
            // Only the prompt has required anything. With fresh globals, it reads each module again.
            self.context.loads.borrow_mut().sources.clear();
            return self.context.internals.raw_remove("globals").map_err(to_app_error);
        };
        if !self.context.load(&self.lua, script, OnError::RollBack)? {
            return Err(Error::Script(format!("{} failed as above", script.display())));
        }
        Ok(())
    }

    fn apply_reopened(&self, reopened: Reopened) -> Result<(), Error> {
        let old_rate = self.session().config.sim.tick_rate;
        let config = reopened.config.clone();
        let paths =
            AuthoringScript::GLOBAL.map(|script| (script, script.path_in(&config, &self.session().sources)));
        let moved = paths.into_iter().filter(|(script, path)| *path != script.current_path(&self.context));
        let modules = self.load_modules(moved.collect())?;
        self.session().apply_reopened(reopened)?;
        self.context.limits.set(Limits::new(&config.scripts));
        self.context.scheduler.borrow_mut().rescale(config.sim.tick_rate / old_rate);
        self.install_modules(modules);
        Ok(())
    }

    /// Runs authoring scripts. If any fails, all that they did is rolled back.
    fn load_modules(
        &self,
        paths: Vec<(AuthoringScript, Option<PathBuf>)>,
    ) -> Result<Vec<(AuthoringScript, Table)>, Error> {
        if paths.is_empty() {
            // A checkpoint copies all that the scripts hold.
            return Ok(Vec::new());
        }
        let checkpoint = self.context.checkpoint(&self.lua).map_err(to_app_error)?;
        let load =
            |(script, path): (AuthoringScript, _)| Ok((script, script.load(&self.lua, &self.context, path)?));
        let modules = paths.into_iter().map(load).collect();
        match modules {
            Ok(_) => self.context.commit(checkpoint),
            Err(_) => self.context.roll_back(checkpoint).map_err(to_app_error)?,
        }
        modules
    }

    fn install_modules(&self, modules: Vec<(AuthoringScript, Table)>) {
        for (script, module) in modules {
            script.install(&self.lua, &self.context, module);
        }
    }
}
