//! What a game that drives the world exchanges with its scripts. Values cross as JSON.

use mlua::{Error, Lua, MultiValue, Result, Table, Value};
use serde_json::{Value as Json, json};

use super::scheduler::Duty;
use super::values::{from_json, record};
use super::{Context, Runtime, errors};
use crate::app;
use crate::bots::BotId;

/// A table that holds itself runs into one of these.
const DEEPEST: usize = 32;
const MAX_VALUES: usize = 1_000_000;
/// That have yet to be taken.
const MAX_EVENTS: usize = 100_000;

/// The events that the game listens for.
#[derive(Default)]
pub struct Subscriptions {
    pub names: std::collections::BTreeSet<String>,
    pub heard: Vec<(String, Vec<Json>)>,
}

impl Context {
    /// Gives a bot its one table.
    pub(super) fn register_bot(&self, lua: &Lua, id: BotId) -> Result<Table> {
        let labels = self
            .session
            .borrow()
            .world
            .bot(id)
            .map(|bot| (bot.name.clone(), bot.team.clone(), bot.physics.class.name.clone()));
        let (name, team, class) = labels.unwrap_or_default();
        let table =
            record!(lua, id = id.0, name = name, team = team, class = class, memory = lua.create_table()?)?;
        table.set_metatable(Some(self.bot.clone()))?;
        self.bots.raw_set(id.0, &table).map(|()| table)
    }

    pub(super) fn remove_bot(&self, lua: &Lua, id: BotId) -> Result<()> {
        self.session.borrow_mut().world.remove(id);
        self.bots.raw_set(id.0, Value::Nil)?;
        for duty in [Duty::Behaviour, Duty::QuickThought, Duty::SlowThought, Duty::Travel] {
            self.assign(lua, id, duty, None);
        }
        Ok(())
    }

    pub(super) fn pass_on(&self, event: &str, args: &MultiValue) -> Result<()> {
        let listening = &mut *self.subscriptions.borrow_mut();
        if listening.names.contains(event) && listening.heard.len() < MAX_EVENTS {
            listening.heard.push((event.into(), self.all_to_json(args)?));
        }
        Ok(())
    }

    fn all_to_json(&self, values: &MultiValue) -> Result<Vec<Json>> {
        let mut room = MAX_VALUES;
        values.iter().map(|value| self.to_json(value, 0, &mut room)).collect()
    }

    /// What JSON cannot hold becomes null.
    fn to_json(&self, value: &Value, depth: usize, room: &mut usize) -> Result<Json> {
        let size = 1 + value.as_string().map_or(0, |text| text.as_bytes().len() / 16);
        *room = room
            .checked_sub(size)
            .filter(|_| depth < DEEPEST)
            .ok_or_else(|| Error::runtime("a value for the game is too large, or holds itself"))?;
        let table = match value {
            Value::Boolean(truth) => return Ok((*truth).into()),
            Value::Integer(number) => return Ok((*number).into()),
            Value::Number(number) => return Ok((*number).into()),
            Value::String(text) => return Ok(text.to_string_lossy().into()),
            Value::Table(table) => table,
            _ => return Ok(Json::Null),
        };
        let mut inner = |value: Value| self.to_json(&value, depth + 1, room);
        if table.metatable().as_ref() == Some(&self.bot) {
            Ok(json!({ "bot": inner(table.raw_get("id")?)? }))
        } else if table.metatable().as_ref() == Some(&self.vector) {
            ["x", "y", "z"].into_iter().map(|axis| inner(table.raw_get(axis)?)).collect()
        } else if table.raw_len() > 0 {
            (1..=table.raw_len()).map(|index| inner(table.raw_get(index)?)).collect()
        } else {
            let mut fields = serde_json::Map::new();
            table.for_each(|key: Value, value: Value| {
                let key = key
                    .as_string()
                    .map(|key| key.to_string_lossy())
                    .or(key.as_integer().map(|key| key.to_string()));
                key.into_iter()
                    .try_for_each(|key| inner(value.clone()).map(|value| _ = fields.insert(key, value)))
            })?;
            Ok(fields.into())
        }
    }

    fn value_of(&self, lua: &Lua, json: &Json) -> Result<Value> {
        let id = json.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.get("bot"));
        match id.and_then(|id| crate::formats::text::whole_number(id).ok()) {
            Some(id) => self.bot_of(BotId(id)),
            None => from_json(lua, json),
        }
    }
}

impl Runtime {
    /// Makes a bot that no script has spawned known to them; and if it `announces`, tells them.
    pub fn register_bot(&self, id: BotId, announces: bool) {
        let (context, lua) = (&self.context, &self.lua);
        let told = context
            .register_bot(lua, id)
            .and_then(|bot| if announces { context.emit(lua, "added", bot) } else { Ok(()) });
        told.unwrap_or_else(|error| context.report(&error));
    }

    /// Removes a bot, with its jobs.
    pub fn remove_bot(&self, id: BotId) {
        self.context.remove_bot(&self.lua, id).unwrap_or_else(|error| self.context.report(&error));
    }

    pub fn emit_json(&self, event: &str, args: &[Json]) {
        let args: Result<MultiValue> =
            args.iter().map(|json| self.context.value_of(&self.lua, json)).collect();
        args.and_then(|args| self.context.call_handlers(&self.lua, event, args))
            .unwrap_or_else(|error| self.context.report(&error));
    }

    pub fn subscriptions(&self) -> std::cell::RefMut<'_, Subscriptions> {
        self.context.subscriptions.borrow_mut()
    }

    pub fn add_function(
        &self,
        name: &str,
        function: impl Fn(Vec<Json>) -> std::result::Result<Json, String> + 'static,
    ) -> std::result::Result<(), app::Error> {
        let (context, title) = (self.context.clone(), name.to_owned());
        let wrapped = self.lua.create_function(move |lua, args: MultiValue| {
            let outcome = function(context.all_to_json(&args)?);
            context.value_of(
                lua,
                &outcome.map_err(|why| Error::runtime(errors::blame(lua, &format!("{title}: {why}"))))?,
            )
        });
        wrapped
            .and_then(|wrapped| self.lua.globals().raw_set(name, wrapped))
            .map_err(|error| app::Error::Script(errors::message(&error)))
    }
}
