//! Loading `recorder.lua` and `generator.lua`, and driving them from outside.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use mlua::{IntoLuaMulti, Table};

use super::scheduler::Origin;
use super::values::record;
use super::{OWN_CHUNK, Runtime, compile, errors};
use crate::app::commands::checks::{self, Point};
use crate::app::{Error, Sources, files};
use crate::formats::config::{Config, Rule};
use crate::formats::walk::Entry;
use crate::geometry::Vec3;

/// A script that decides where waypoints go, and that a user may replace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Policy {
    Recorder,
    Generator,
}

impl Policy {
    pub const ALL: [Self; 2] = [Self::Recorder, Self::Generator];

    pub fn name(self) -> &'static str {
        if self == Self::Recorder { "recorder" } else { "generator" }
    }

    pub fn path_in(self, config: &Config, sources: &Sources) -> Option<PathBuf> {
        let name = if self == Self::Recorder { &config.recorder.script } else { &config.generator.script };
        (!name.is_empty()).then(|| sources.beside_config(name))
    }

    fn built_in(self) -> &'static str {
        match self {
            Self::Recorder => include_str!("../../scripts/recorder.lua"),
            Self::Generator => include_str!("../../scripts/generator.lua"),
        }
    }
}

impl Runtime {
    /// Starts the recorder on positions that [`Self::record`] will give it. False if that failed.
    pub fn start_recording(&self, rule: Option<Rule>) -> bool {
        let options = self.lua.create_table_from([("rule", rule.map(Rule::name))]);
        self.context
            .recording
            .set(options.is_ok_and(|options| self.tell_recorder("start", (mlua::Nil, options))));
        self.is_recording()
    }

    pub fn is_recording(&self) -> bool {
        self.context.recording.get()
    }

    /// `feet` is where a sample puts the walker.
    pub fn record(&self, entry: Entry, feet: impl FnOnce([f64; 3]) -> Vec3) -> bool {
        match entry {
            Entry::Sample { elapsed, pos } => {
                self.context.vector_of(feet(pos)).is_ok_and(|pos| self.tell_recorder("feed", (pos, elapsed)))
            }
            Entry::Pause => self.tell_recorder("pause", ()),
            Entry::Resume => self.tell_recorder("resume", ()),
            Entry::Mark => self.tell_recorder("mark", ()),
        }
    }

    /// Feeds a game's sample to the recorder, and starts that if need be. With no `seconds`, the walk starts anew here.
    pub fn record_sample(&self, seconds: Option<f64>, pos: Point) -> Result<(), Error> {
        let feet = checks::position("pos", pos, self.context.frame)?;
        checks::length("dt", seconds)?;
        self.session().check_writable(0)?;
        if (self.is_recording() || self.start_recording(None))
            && self.record(Entry::Sample { elapsed: seconds, pos }, |_| feet)
        {
            return Ok(());
        }
        Err(Error::Script("the recorder failed".into()))
    }

    pub fn stop_recording(&self) {
        self.context.recording.set(false);
        self.tell_recorder("stop", ());
    }

    /// Runs the generator to its end, and gives the coverage. `None` if the script failed.
    pub fn generate(&self, budget: Option<NonZeroUsize>, from: Option<Vec3>) -> Result<Option<f64>, Error> {
        let errors = self.error_count();
        let run = || {
            let (context, lua) = (&self.context, &self.lua);
            let options = record!(
                lua,
                budget = budget.map(NonZeroUsize::get),
                from = from.map(|pos| context.vector_of(pos)).transpose()?
            )?;
            let outcome = lua.create_table()?;
            let task =
                context.spawn(lua, context.internal("generate")?, Origin::default(), (options, &outcome))?;
            while context.scheduler.borrow().is_live(task) && !self.wants_to_quit() {
                self.tick();
            }
            Ok((outcome.raw_get("coverage")?, outcome.raw_get("reason")?))
        };
        match run().map_err(|error: mlua::Error| Error::Script(errors::message(&error)))? {
            (None, Some::<String>(why)) => Err(Error::bad_file(&self.session().sources.level, why)),
            (coverage, _) => Ok(Some(coverage.unwrap_or(0.0)).filter(|_| self.error_count() == errors)),
        }
    }

    /// The user's copy of a policy, if the config names one.
    pub(super) fn policy_path(&self, policy: Policy) -> Option<PathBuf> {
        let session = self.session();
        policy.path_in(&session.config, &session.sources)
    }

    /// Runs the user's copy of a policy, or else the built-in one, and gives its table of functions.
    pub(super) fn read_policy(&self, policy: Policy, path: Option<PathBuf>) -> Result<Table, Error> {
        let (name, source) = match path {
            Some(path) => {
                self.session().writer.protect(&path, policy.name());
                (format!("@{}", path.display()), files::read_text(&path)?)
            }
            None => (format!("{OWN_CHUNK}{}.lua", policy.name()), policy.built_in().into()),
        };
        let compiled =
            self.globals_for(policy).and_then(|globals| compile(&self.lua, &name, &source, Some(&globals)));
        let chunk = compiled.map_err(|error| Error::Script(errors::message(&error)))?;
        let module = self.context.call::<Table>(&self.lua, chunk, &Origin::default(), ());
        module.ok_or_else(|| {
            Error::Script(format!("{}: the {} must return its table of functions", &name[1..], policy.name()))
        })
    }

    /// Scripts keep the one table of each policy; a new copy's functions are put into it.
    pub(super) fn set_policy(&self, policy: Policy, module: Table) {
        if policy == Policy::Recorder {
            self.stop_recording();
        }
        self.ask::<()>("set_policy", (policy.name(), module));
    }

    fn globals_for(&self, policy: Policy) -> mlua::Result<Table> {
        let globals: Table = self.context.internal("new_globals")?.call(())?;
        if policy == Policy::Recorder {
            globals.raw_set("waypoints", self.context.internals.raw_get::<Table>("recorders_waypoints")?)?;
        }
        Ok(globals)
    }

    fn tell_recorder(&self, name: &str, args: impl IntoLuaMulti) -> bool {
        args.into_lua_multi(&self.lua)
            .is_ok_and(|args| self.ask::<()>("tell_recorder", (name, args)).is_some())
    }
}
