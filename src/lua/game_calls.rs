//! A game's call of a Lua function by its name.

use mlua::{Function, IntoLuaMulti, MultiValue, Table, Value};
use serde_json::Value as Json;

use super::errors::to_app_error;
use super::runtime::Runtime;
use super::scheduler::JobInfo;
use super::values::EmptyTable;
use crate::app::Error;
use crate::formats::suggestion;
use crate::formats::text::excerpt;

impl Runtime {
    /// Runs the function as a task that no load owns, so what it makes outlives a reload.
    pub fn call_function(&self, name: &str, args: &[Json]) -> Result<Vec<Json>, Error> {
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
        if context.cancel(lua, task) {
            return Err(Error::Script(format!(
                "`{name}` waits, so it was cancelled; have it start a `task`, or use `emit` or `head_for`"
            )));
        }
        self.read_outcome(name, &outcome).map_err(to_app_error)?
    }

    fn read_outcome(&self, name: &str, outcome: &Table) -> mlua::Result<Result<Vec<Json>, Error>> {
        if let Some(results) = outcome.raw_get::<Option<Table>>("results")? {
            let values = (1..=results.raw_get("n")?).map(|index: usize| results.raw_get::<Value>(index));
            let values = values.collect::<mlua::Result<_>>()?;
            return self.context.args_to_json(&values, EmptyTable::List).map(Ok);
        }
        Ok(Err(match outcome.raw_get::<Option<Vec<String>>>("choices")? {
            Some(choices) => {
                let hint = suggestion(&excerpt(name), choices.iter().map(String::as_str));
                Error::InvalidRequest(format!("there is no function `{}`; {hint}", excerpt(name)))
            }
            None if self.context.is_quitting() => Error::Script("a script has ended the run".into()),
            None => Error::Script(self.context.errors.borrow().last.clone()),
        }))
    }
}
