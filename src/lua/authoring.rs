//! Driving the recorder, the generator and `yapb.lua` from the host.

use std::num::NonZeroUsize;

use mlua::{IntoLuaMulti, Table, Value};
use serde_json::Value as Json;

use super::authoring_script::AuthoringScript;
use super::errors::to_app_error;
use super::runtime::Runtime;
use super::scheduler::JobInfo;
use super::values::{Tables, record};
use crate::app::Error;
use crate::app::commands::checks::{self, Point};
use crate::formats::config::Rule;
use crate::formats::walk::WalkEntry;
use crate::formats::waypoints::yapb::{Mark, NodeFlags};
use crate::geometry::Vec3;

impl Runtime {
    /// Starts the recorder on positions that [`Self::record`] will give it. False if that failed.
    pub fn start_recording(&self, rule: Option<Rule>) -> bool {
        let options = self.lua.create_table_from([("rule", rule.map(Rule::name))]);
        let started = options.is_ok_and(|options| self.call_recorder("start", (mlua::Nil, options)));
        self.context.is_recording.set(started);
        started
    }

    pub fn is_recording(&self) -> bool {
        self.context.is_recording.get()
    }

    /// Gives the recorder one entry of a walk. `feet` converts a sample's position. False if the recorder failed.
    pub fn record(&self, entry: WalkEntry, feet: impl FnOnce([f64; 3]) -> Vec3) -> bool {
        match entry {
            WalkEntry::Sample { elapsed, pos } => {
                self.context.lua_vector(feet(pos)).is_ok_and(|pos| self.call_recorder("feed", (pos, elapsed)))
            }
            WalkEntry::Pause => self.call_recorder("pause", ()),
            WalkEntry::Resume => self.call_recorder("resume", ()),
            WalkEntry::Mark => self.call_recorder("mark", ()),
        }
    }

    /// Feeds a game's sample to the recorder, which is started if need be. With no `seconds`, the walk starts anew here.
    pub fn record_sample(&self, seconds: Option<f64>, pos: Point) -> Result<(), Error> {
        let feet = checks::position("pos", pos, self.context.frame)?;
        checks::length("dt", seconds)?;
        self.session().check_writable(0)?;
        if (self.is_recording() || self.start_recording(None))
            && self.record(WalkEntry::Sample { elapsed: seconds, pos }, |_| feet)
        {
            return Ok(());
        }
        Err(Error::Script("the recorder failed".into()))
    }

    pub fn stop_recording(&self) {
        self.context.stop_recording(&self.lua);
    }

    /// Runs the generator to its end. False if the script failed.
    pub fn generate(&self, budget: Option<NonZeroUsize>, from: Option<Vec3>) -> Result<bool, Error> {
        let options = || {
            let from = from.map(|pos| self.context.lua_vector(pos)).transpose()?;
            record!(&self.lua, budget = budget.map(NonZeroUsize::get), from)
        };
        Ok(self.generate_with(Value::Table(options().map_err(to_app_error)?))?.is_some())
    }

    /// Gives the coverage that `generator.run` returns, or `None` if the script failed.
    pub(super) fn generate_with(&self, options: Value) -> Result<Option<f64>, Error> {
        let old_error_count = self.error_count();
        let outcome = self.run_task("generate", options).map_err(to_app_error)?;
        let coverage: Option<f64> = outcome.raw_get("coverage").map_err(to_app_error)?;
        let reason: Option<String> = outcome.raw_get("reason").map_err(to_app_error)?;
        if coverage.is_none()
            && let Some(reason) = reason
        {
            return Err(Error::bad_file(&self.session().sources.level, reason));
        }
        Ok((self.error_count() == old_error_count).then_some(coverage.unwrap_or(0.0)))
    }

    /// Has `yapb.lua` choose the spots that matter to the teams, given where the nodes are and their flags.
    pub fn choose_marks(&self, nodes: impl Iterator<Item = (Vec3, NodeFlags)>) -> Result<Vec<Mark>, Error> {
        let Self { context, lua } = self;
        let script = AuthoringScript::Yapb;
        let module = script.load(lua, context, script.current_path(context))?;
        let old_error_count = self.error_count();
        let run = || {
            let node = |(pos, flags): (Vec3, NodeFlags)| {
                let tags = lua.create_table_from(flags.tags().map(|tag| (tag, true)))?;
                record!(lua, pos = context.lua_vector(pos)?, tags)
            };
            let nodes = nodes.map(node).collect::<mlua::Result<Vec<_>>>()?;
            let outcome = self.run_task("choose_marks", Value::Table(record!(lua, module, nodes)?))?;
            context.args_to_json(&outcome.raw_get::<Value>("marks")?.into_lua_multi(lua)?, Tables::Whole)
        };
        let marks = run().map_err(to_app_error)?.swap_remove(0);
        if self.error_count() != old_error_count {
            return Err(Error::Script("yapb.lua failed as above, so nothing was written".into()));
        }
        let Json::Array(list) = marks else {
            return Err(Error::Script("yapb.lua: `marks` must return a list".into()));
        };
        let read = |(number, mark)| {
            serde_path_to_error::deserialize(mark)
                .map_err(|error| Error::Script(format!("yapb.lua: mark {number}: {error}")))
        };
        (1..).zip(list).map(read).collect()
    }

    /// Runs an internal function as a task, to its end. Gives the table that the function has filled in.
    fn run_task(&self, name: &str, options: Value) -> mlua::Result<Table> {
        let Self { context, lua } = self;
        let outcome = lua.create_table()?;
        let task = context.spawn(lua, context.internal(name)?, JobInfo::default(), (options, &outcome))?;
        while context.scheduler.borrow().is_live(task) && !self.wants_to_quit() {
            self.tick();
        }
        Ok(outcome)
    }

    /// Calls the recorder's function of this name. False if that failed.
    fn call_recorder(&self, name: &str, args: impl IntoLuaMulti) -> bool {
        self.context.call_internal::<()>(&self.lua, "call_recorder", (name, args)).is_some()
    }
}
