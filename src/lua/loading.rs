//! Loading the script, and rolling back a reload that fails.
//!
//! Each load has its own globals and modules, and owns the jobs, marks, links and obstructions that it makes.
//! A new load is pending up to its first wait. Then the old load is discarded, or on an error the new one.

use std::mem::take;
use std::path::Path;

use mlua::{Function, Lua, Result, Table};

use super::chunk::compile;
use super::context::{Context, Playback};
use super::scheduler::{JobInfo, LoadId};
use crate::app::{self, FileStamp, files};

/// What becomes of a load that raises an error before its first wait.
#[derive(Clone, Copy, PartialEq)]
pub enum OnError {
    Keep,
    RollBack,
}

/// Either [`Context::commit`] or [`Context::roll_back`] has to follow.
pub struct ScriptCheckpoint {
    session: app::Checkpoint,
    /// Puts back every Lua table that outlives a load.
    restore_tables: Function,
    /// The size of the tables' copies, which does not count against the scripts' memory limit.
    bytes: usize,
    playback: Playback,
}

impl Context {
    /// Runs the script up to its first wait, and returns whether it got there without an error.
    pub fn load(&self, lua: &Lua, path: &Path, on_error: OnError) -> std::result::Result<bool, app::Error> {
        let old_sources = take(&mut self.loads.borrow_mut().sources);
        self.loads.borrow_mut().add_source(path);
        let outcome = files::read_text(path).map(|source| {
            self.report(self.try_load(lua, &path.to_string_lossy(), &source, on_error)).unwrap_or(false)
        });
        if !matches!(outcome, Ok(true)) {
            // The old load still runs, so its modules still matter.
            let sources = &mut self.loads.borrow_mut().sources;
            for path in old_sources.into_keys() {
                sources.entry(path).or_insert_with_key(|path| FileStamp::of(path));
            }
        }
        outcome
    }

    fn try_load(&self, lua: &Lua, name: &str, source: &str, on_error: OnError) -> Result<bool> {
        let globals: Table = self.internal("new_globals")?.call(())?;
        let script = compile(lua, &format!("@{name}"), source, Some(&globals))?;
        let checkpoint = if on_error == OnError::RollBack { Some(self.checkpoint(lua)?) } else { None };
        let old_bot_jobs = self.scheduler.borrow().bot_jobs.clone();
        let old_patches = self.loads.borrow().patches.clone();
        let old_error_count = self.errors.borrow().total;
        // The new load has to find its building sites empty.
        let old_obstructions = take(&mut self.loads.borrow_mut().obstructions);
        for &id in &old_obstructions {
            self.session.borrow_mut().world.unobstruct(id);
        }
        let old_connections = take(&mut self.loads.borrow_mut().connections);
        self.session.borrow_mut().world.disconnect(|id| old_connections.contains(&id));
        let old_fixtures = take(&mut self.loads.borrow_mut().fixtures);
        for name in &old_fixtures {
            self.session.borrow_mut().world.reset_fixture(name);
        }
        self.loads.borrow_mut().last_id += 1;
        let load = Some(self.loads.borrow().last_id);

        self.script_lines.borrow_mut().add_file(load, name, source);
        self.loads.borrow_mut().pending = load;
        let started = self.spawn(lua, script.clone(), JobInfo { load, ..self.info_for(&script) }, ());
        self.loads.borrow_mut().pending = None;

        let succeeded = started.is_ok() && self.errors.borrow().total == old_error_count;
        let deferred_cancels = take(&mut self.loads.borrow_mut().deferred_cancels);
        match checkpoint {
            Some(checkpoint) if !succeeded => {
                self.discard(lua, load);
                self.loads.borrow_mut().obstructions = old_obstructions;
                self.loads.borrow_mut().connections = old_connections;
                self.loads.borrow_mut().fixtures = old_fixtures;
                self.loads.borrow_mut().patches = old_patches;
                self.scheduler.borrow_mut().bot_jobs = old_bot_jobs;
                self.roll_back(checkpoint)?;
            }
            checkpoint => {
                if let Some(checkpoint) = checkpoint {
                    self.commit(checkpoint);
                }
                let old = std::mem::replace(&mut self.loads.borrow_mut().current, load);
                for id in deferred_cancels {
                    self.cancel(lua, id);
                }
                self.discard(lua, old);
                self.internals.raw_set("globals", globals)?;
                self.main_task.set(started.as_ref().ok().copied());
            }
        }
        self.loads.borrow_mut().ordered_bots.clear();
        started.map(|_| succeeded)
    }

    /// Ends a load's jobs and removes its marks.
    fn discard(&self, lua: &Lua, load: Option<LoadId>) {
        if load.is_some() {
            let jobs = self.scheduler.borrow().ids(|job| job.info.load == load);
            for id in jobs {
                self.cancel(lua, id);
            }
            self.session.borrow_mut().marks.retain(|mark| mark.owner != load);
            self.script_lines.borrow_mut().forget(load);
        }
    }

    pub fn checkpoint(&self, lua: &Lua) -> Result<ScriptCheckpoint> {
        let used = lua.used_memory();
        let restore_tables = self.internal("snapshot")?.call((&self.bots, &self.link_kinds, &self.zones))?;
        let bytes = lua.used_memory().saturating_sub(used);
        self.extra_memory.update(|extra| extra + bytes);
        let session = self.session.borrow_mut().checkpoint();
        Ok(ScriptCheckpoint { session, restore_tables, bytes, playback: self.playback.get() })
    }

    pub fn commit(&self, checkpoint: ScriptCheckpoint) {
        self.extra_memory.update(|extra| extra.saturating_sub(checkpoint.bytes));
        self.session.borrow_mut().commit(checkpoint.session);
    }

    pub fn roll_back(&self, checkpoint: ScriptCheckpoint) -> Result<()> {
        self.extra_memory.update(|extra| extra.saturating_sub(checkpoint.bytes));
        self.session.borrow_mut().roll_back(checkpoint.session);
        self.playback.set(checkpoint.playback);
        checkpoint.restore_tables.call(())
    }
}
