//! Loading the script, and loading it again.
//!
//! Each load has its own globals and modules, and owns the jobs, marks and obstructions that it makes.
//! A new one is on trial up to its first wait: then either the old load's things go, or its own do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mlua::{Lua, Result, Table};

use super::scheduler::{JobId, Origin, Owner};
use super::{Context, compile};
use crate::app::Error;
use crate::app::files::{self, FileStamp};
use crate::bots::BotId;
use crate::level::ObstructionId;

#[derive(Default)]
pub struct Loads {
    made: u64,
    current: Owner,
    /// The load that is on trial, and the other loads' jobs that it has asked to cancel.
    trial: Option<(Owner, Vec<JobId>)>,
    /// The bots that it has given an order, which the old load's going must not stop.
    pub commanded: BTreeSet<BotId>,
    /// The load that each obstruction goes with.
    pub built: BTreeMap<ObstructionId, u64>,
    /// The script and every path at which a module was looked for, as each was then.
    pub sources: BTreeMap<PathBuf, FileStamp>,
}

impl Loads {
    /// Whether a load would go if the one on trial works.
    pub fn is_leaving(&self, owner: Owner) -> bool {
        self.trial.is_some() && owner.is_some() && owner == self.current
    }

    pub fn note_order(&mut self, bot: BotId) {
        self.commanded.extend(self.trial.is_some().then_some(bot));
    }
}

impl Context {
    /// Runs the script up to its first wait, and says whether that went without an error.
    ///
    /// With `may_refuse`, a load that did not is taken back.
    pub(super) fn load(&self, lua: &Lua, path: &Path, may_refuse: bool) -> std::result::Result<bool, Error> {
        let known = std::mem::take(&mut self.loads.borrow_mut().sources);
        self.note_source(path);
        let outcome = files::read_text(path).map(|source| {
            let tried = self.try_load(lua, &format!("@{}", path.display()), &source, may_refuse);
            tried.inspect_err(|error| self.report(error)).unwrap_or(false)
        });
        if !matches!(outcome, Ok(true)) {
            // The old load still runs, so its modules still matter.
            let sources = &mut self.loads.borrow_mut().sources;
            for path in known.into_keys() {
                sources.entry(path).or_insert_with_key(|path| FileStamp::of(path));
            }
        }
        outcome
    }

    /// Notes that the running code depends on a file. Call it before the file is read.
    pub(super) fn note_source(&self, path: &Path) {
        const MAX_SOURCES: usize = 10_000;
        let sources = &mut self.loads.borrow_mut().sources;
        if sources.len() < MAX_SOURCES {
            sources.entry(path.into()).or_insert_with(|| FileStamp::of(path));
        }
    }

    /// A load on trial only asks for other jobs to end, in case it fails.
    pub(super) fn defers_cancelling(&self, id: JobId) -> bool {
        let owner = self.scheduler.borrow().get(id).map(|job| job.origin.owner);
        match (&mut self.loads.borrow_mut().trial, owner) {
            (Some((on_trial, deferred)), Some(owner)) if owner != *on_trial => deferred.push(id),
            _ => return false,
        }
        true
    }

    fn try_load(&self, lua: &Lua, name: &str, source: &str, may_refuse: bool) -> Result<bool> {
        let globals: Table = self.internal("new_globals")?.call(())?;
        let script = compile(lua, name, source, Some(&globals))?;
        let checkpoint = may_refuse.then(|| self.checkpoint(lua)).transpose()?;
        let (duties, errors) = (self.scheduler.borrow().duties.clone(), self.tally.borrow().total);
        // The new load has to find its building sites empty.
        let built = std::mem::take(&mut self.loads.borrow_mut().built);
        built.keys().for_each(|&id| _ = self.session.borrow_mut().world.unobstruct(id));
        let owner = {
            let mut loads = self.loads.borrow_mut();
            loads.made += 1;
            loads.trial = Some((Some(loads.made), Vec::new()));
            Some(loads.made)
        };

        let started = self.spawn(lua, script.clone(), Origin { owner, ..self.origin_of(&script) }, ());
        let worked = started.is_ok() && self.tally.borrow().total == errors;

        let deferred = self.loads.borrow_mut().trial.take().map(|(_, deferred)| deferred).unwrap_or_default();
        match checkpoint {
            Some(checkpoint) if !worked => {
                self.discard(lua, owner);
                self.loads.borrow_mut().built = built;
                self.scheduler.borrow_mut().duties = duties;
                self.roll_back(checkpoint)?;
            }
            checkpoint => {
                if let Some(checkpoint) = checkpoint {
                    self.commit(checkpoint);
                }
                let old = std::mem::replace(&mut self.loads.borrow_mut().current, owner);
                deferred.into_iter().for_each(|id| _ = self.cancel(lua, id));
                self.discard(lua, old);
                self.internals.raw_set("globals", globals)?;
            }
        }
        self.loads.borrow_mut().commanded.clear();
        started.map(|_| worked)
    }

    /// Ends a load's jobs and removes its marks.
    fn discard(&self, lua: &Lua, load: Owner) {
        if load.is_some() {
            let owned = self.scheduler.borrow().ids(|job| job.origin.owner == load);
            owned.into_iter().for_each(|id| _ = self.cancel(lua, id));
            self.session.borrow_mut().marks.retain(|mark| mark.owner != load);
        }
    }
}
