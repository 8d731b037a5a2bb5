//! A game's call of a Lua function by its name.

use mlua::{Function, IntoLuaMulti, MultiValue, Table, Value};
use serde_json::Value as Json;

use super::errors::to_app_error;
use super::runtime::Runtime;
use super::scheduler::JobInfo;
use super::values::Tables;
use crate::app::Error;
use crate::formats::suggestion;
use crate::formats::text::excerpt;

impl Runtime {
    /// Runs the function as a task that no load owns, so what it makes outlives a reload.
    pub fn call_function(&self, name: &str, args: &[Json]) -> Result<Vec<Json>, Error> {
        self.check_not_ended()?;
        let revisions = self.session().graph_revisions();
        let results = self.run_function(name, args);
        self.session().keep_edits_since(&revisions);
        results
    }

    /// Fails once a script has called `sim.quit`, after which no Lua runs.
    pub fn check_not_ended(&self) -> Result<(), Error> {
        let ended = |status| Error::Script(format!("a script has ended the run, with the status {status}"));
        self.quit_status().map(ended).map_or(Ok(()), Err)
    }

    fn run_function(&self, name: &str, args: &[Json]) -> Result<Vec<Json>, Error> {
        let Self { context, lua } = self;
        let mut values = MultiValue::new();
        for arg in args {
            context.check_bots_exist(arg)?;
            values.push_back(context.lua_value(lua, arg).map_err(to_app_error)?);
        }
        let outcome = lua.create_table().map_err(to_app_error)?;
        let run = || {
            let mut all = (&outcome, name).into_lua_multi(lua)?;
            all.extend(values);
            let action: Function = context.internal("call_by_name")?;
            context.spawn(lua, action, JobInfo { site: "call".into(), ..JobInfo::default() }, all)
        };
        let task = run().map_err(to_app_error)?;
        if context.is_quitting() {
            return Ok(Vec::new());
        }
        if context.cancel(lua, task) {
            return Err(Error::Script(format!(
                "`{name}` waits, so it was cancelled at its first wait; have it start a `task`, or use `emit` or `head_for`"
            )));
        }
        self.read_outcome(name, &outcome).map_err(to_app_error)?
    }

    fn read_outcome(&self, name: &str, outcome: &Table) -> mlua::Result<Result<Vec<Json>, Error>> {
        if let Some(results) = outcome.raw_get::<Option<Table>>("results")? {
            let values = (1..=results.raw_get("n")?).map(|index: usize| results.raw_get::<Value>(index));
            let values = values.collect::<mlua::Result<_>>()?;
            return self.context.args_to_json(&values, Tables::Whole).map(Ok);
        }
        let Some(choices) = outcome.raw_get::<Option<Vec<String>>>("choices")? else {
            return Ok(Err(Error::Script(self.context.errors.borrow().last.clone())));
        };
        let name = excerpt(name);
        let hint = if choices.is_empty() {
            "before a `.` or a `:` comes a global, and a method of any other object takes that as its first argument".into()
        } else {
            suggestion(&name, choices.iter().map(String::as_str))
        };
        Ok(Err(Error::InvalidRequest(format!("there is no function `{name}`; {hint}"))))
    }
}
