//! Converting between core values, Lua values and JSON.

use mlua::{Error, IntoLua, Lua, MultiValue, Result, Table, Value};
use serde_json::{Value as Json, json};

use super::context::Context;
use super::scheduler::JobId;
use crate::app;
use crate::app::commands::bots;
use crate::app::commands::fixtures;
use crate::app::report;
use crate::bots::BotId;
use crate::formats::text::whole_number;
use crate::geometry::Vec3;
use crate::level::{FixtureId, Obstruction, ObstructionId};

/// Limits on a conversion to JSON. A table that holds itself runs into one of them.
const MAX_JSON_DEPTH: usize = 32;
const MAX_JSON_VALUES: usize = 1_000_000;

/// How tables that are no plain list or map become JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Tables {
    /// An empty table is a list, a list with further keys is an object, and a key that JSON cannot hold is an error.
    Whole,
    /// An empty table is an object, and what does not fit is left out. Events were released so.
    Plain,
}

impl Context {
    pub fn lua_vector(&self, pos: Vec3) -> Result<Table> {
        let [x, y, z] = self.frame.to_external(pos);
        self.new_vector.call((x, y, z))
    }

    pub fn lua_route(&self, lua: &Lua, route: report::Route) -> Result<Table> {
        let report::Route { length, cost, toll, points, ids, kinds, reason, note } = route;
        let points: Result<Vec<Table>> =
            points.into_iter().map(|[x, y, z]| self.new_vector.call((x, y, z))).collect();
        object!(lua, self.meta.route, length, cost, toll, points = points?, ids, kinds, reason, note)
    }

    /// `nil` for a bot that has been removed.
    pub fn lua_bot(&self, id: BotId) -> Result<Value> {
        self.bots.raw_get(id.0)
    }

    /// The id of a value that is a bot.
    pub fn bot_id(&self, value: &Value) -> Option<BotId> {
        value.as_table()?.raw_get::<Option<u64>>(&self.id_key).ok()?.map(BotId)
    }

    /// The same table each time, even after the level has been read again. All classes share a room's zones.
    pub fn lua_zone(&self, lua: &Lua, class: usize, zone: u32) -> Result<Table> {
        let level = self.session.borrow().world.level.clone();
        let name = level.zone_name(zone);
        let key = format!("{} {name}", if level.has_one_floor() { 0 } else { class });
        if let Some(known) = self.zones.raw_get(key.as_str())? {
            return Ok(known);
        }
        let table = object!(lua, self.meta.zone, name)?;
        self.zones.raw_set(key, &table)?;
        Ok(table)
    }

    /// The same table each time, even after the level has been read again.
    pub fn lua_fixture(&self, lua: &Lua, id: FixtureId) -> Result<Table> {
        let level = self.session.borrow().world.level.clone();
        let fixtures::Fixture { name, kind, .. } = fixtures::describe(&self.session.borrow().world, id);
        let table = match self.fixtures.raw_get(name.as_str())? {
            Some(known) => known,
            None => object!(lua, self.meta.fixture, id = name.as_str(), name = name.as_str())?,
        };
        let fixture = level.fixtures.get(id);
        table.raw_set("kind", kind)?;
        table.raw_set("pos", self.lua_vector(fixture.bounds().center())?)?;
        table.raw_set("radius", fixture.bounds().size().length() / 2.0)?;
        table.raw_set("target", fixture.target().map(|pos| self.lua_vector(pos)).transpose()?)?;
        self.fixtures.raw_set(name, &table)?;
        Ok(table)
    }

    pub fn lua_handle(&self, lua: &Lua, job: JobId) -> Result<Table> {
        object!(lua, self.meta.handle, id = job.0)
    }

    pub fn args_to_json(&self, values: &MultiValue, tables: Tables) -> Result<Vec<Json>> {
        let mut room = MAX_JSON_VALUES;
        values.iter().map(|value| self.to_json(value, tables, 0, &mut room)).collect()
    }

    /// What JSON cannot hold becomes null. `room` counts down the values that may still be converted.
    fn to_json(&self, value: &Value, tables: Tables, depth: usize, room: &mut usize) -> Result<Json> {
        let size = 1 + value.as_string().map_or(0, |text| text.as_bytes().len() / 16);
        *room = room
            .checked_sub(size)
            .filter(|_| depth < MAX_JSON_DEPTH)
            .ok_or_else(|| Error::runtime("a value for the game is too large, or holds itself"))?;
        let table = match value {
            Value::Boolean(flag) => return Ok((*flag).into()),
            Value::Integer(number) => return Ok((*number).into()),
            Value::Number(number) => return Ok((*number).into()),
            Value::String(text) => return Ok(text.to_string_lossy().into()),
            Value::Table(table) => table,
            _ => return Ok(Json::Null),
        };
        let mut inner = |value: Value| self.to_json(&value, tables, depth + 1, room);
        if table.metatable().as_ref() == Some(&self.meta.bot) {
            Ok(json!({ "bot": inner(table.raw_get(&self.id_key)?)? }))
        } else if table.metatable().as_ref() == Some(&self.meta.vector) {
            ["x", "y", "z"].into_iter().map(|axis| inner(table.raw_get(axis)?)).collect()
        } else if table.raw_len() > 0 && (tables == Tables::Plain || is_list(table)) {
            (1..=table.raw_len()).map(|index| inner(table.raw_get(index)?)).collect()
        } else {
            let mut fields = serde_json::Map::new();
            table.for_each(|key: Value, value: Value| {
                let key = match key {
                    Value::String(key) => key.to_string_lossy(),
                    Value::Integer(key) => key.to_string(),
                    Value::Number(key) if tables == Tables::Whole => key.to_string(),
                    _ if tables == Tables::Plain => return Ok(()),
                    _ => {
                        return Err(Error::runtime(
                            "a table for the game may have only strings and numbers as keys",
                        ));
                    }
                };
                fields.insert(key, inner(value)?);
                Ok(())
            })?;
            Ok(if fields.is_empty() && tables == Tables::Whole { json!([]) } else { fields.into() })
        }
    }

    /// As [`from_json`], but `{"bot": id}` becomes that bot, or `nil` if it has gone; and `{"obstruction": id}` that obstruction.
    pub fn lua_value(&self, lua: &Lua, json: &Json) -> Result<Value> {
        if let Some(id) = id_in(json, "bot") {
            return self.lua_bot(BotId(id));
        }
        let Some(id) = id_in(json, "obstruction") else {
            return convert(lua, json, &|inner| self.lua_value(lua, inner));
        };
        let found = self.session.borrow().world.obstruction(ObstructionId(id));
        match found {
            Some(obstruction) => self.lua_obstruction(lua, &obstruction),
            None => object!(lua, self.meta.obstruction, id),
        }
        .map(Value::Table)
    }

    /// Fails if a value names a bot that is not there.
    pub fn check_bots_exist(&self, json: &Json) -> std::result::Result<(), app::Error> {
        match (id_in(json, "bot"), json) {
            (Some(id), _) => bots::check_exists(&self.session.borrow(), BotId(id)),
            (_, Json::Array(items)) => items.iter().try_for_each(|item| self.check_bots_exist(item)),
            (_, Json::Object(fields)) => fields.values().try_for_each(|field| self.check_bots_exist(field)),
            _ => Ok(()),
        }
    }

    /// An obstruction or a paint.
    pub fn lua_obstruction(&self, lua: &Lua, obstruction: &Obstruction) -> Result<Table> {
        let (id, pos) = (obstruction.id.0, self.lua_vector(obstruction.pos())?);
        match &obstruction.paint {
            Some(paint) => object!(lua, self.meta.paint, id, pos, cost = paint.cost),
            None => object!(lua, self.meta.obstruction, id, pos, height = obstruction.height),
        }
    }
}

/// A table with named fields, written `key = value`, or just `key` for a variable of that name.
macro_rules! record {
    (@value $key:ident) => { $key };
    (@value $key:ident $value:expr) => { $value };
    ($lua:expr, $($key:ident $(= $value:expr)?),* $(,)?) => {
        $lua.create_table_from([$((
            stringify!($key),
            mlua::IntoLua::into_lua($crate::lua::values::record!(@value $key $($value)?), $lua)?,
        )),*])
    };
}

/// A [`record!`] with a metatable.
macro_rules! object {
    ($lua:expr, $meta:expr, $($fields:tt)*) => {
        $crate::lua::values::record!($lua, $($fields)*)
            .and_then(|table| table.set_metatable(Some($meta.clone())).map(|()| table))
    };
}
pub(super) use {object, record};

fn is_list(table: &Table) -> bool {
    let is_index = |key: Value| key.as_usize().is_some_and(|index| (1..=table.raw_len()).contains(&index));
    table.pairs::<Value, Value>().all(|pair| pair.is_ok_and(|(key, _)| is_index(key)))
}

/// The id in an object that has only this `key`.
fn id_in(json: &Json, key: &str) -> Option<u64> {
    whole_number(json.as_object().filter(|fields| fields.len() == 1)?.get(key)?).ok()
}

pub fn from_json(lua: &Lua, value: &Json) -> Result<Value> {
    convert(lua, value, &|inner| from_json(lua, inner))
}

/// `convert_inner` is for what a list or an object holds.
fn convert(lua: &Lua, value: &Json, convert_inner: &dyn Fn(&Json) -> Result<Value>) -> Result<Value> {
    match value {
        Json::Null => Ok(Value::Nil),
        Json::Bool(flag) => flag.into_lua(lua),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().into_lua(lua), |whole| whole.into_lua(lua))
        }
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(items) => items.iter().map(convert_inner).collect::<Result<Vec<_>>>()?.into_lua(lua),
        Json::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| Ok((key.as_str(), convert_inner(value)?)));
            lua.create_table_from(fields.collect::<Result<Vec<_>>>()?)?.into_lua(lua)
        }
    }
}
