//! Core values in their Lua shapes.

use mlua::{IntoLua, Lua, Result, Table, Value};

use super::Context;
use super::scheduler::JobId;
use crate::app::report;
use crate::bots::BotId;
use crate::geometry::Vec3;

impl Context {
    pub(super) fn vector_of(&self, pos: Vec3) -> Result<Table> {
        self.own_vector(self.frame.to_external(pos))
    }

    fn own_vector(&self, [x, y, z]: [f64; 3]) -> Result<Table> {
        self.new_vector.call((x, y, z))
    }

    pub(super) fn route_of(&self, lua: &Lua, report: report::Route) -> Result<Table> {
        let points =
            report.points.into_iter().map(|point| self.own_vector(point)).collect::<Result<Vec<_>>>()?;
        let table = record!(
            lua,
            length = report.length,
            cost = report.cost,
            points = points,
            ids = report.ids,
            kinds = report.kinds,
            reason = report.reason
        )?;
        table.set_metatable(Some(self.route.clone()))?;
        Ok(table)
    }

    /// `nil` for a bot that has been removed.
    pub(super) fn bot_of(&self, id: BotId) -> Result<Value> {
        self.bots.raw_get(id.0)
    }

    /// The same table each time, even after the level has been read again. All classes share a room's zones.
    pub(super) fn zone_of(&self, lua: &Lua, class: usize, zone: u32) -> Result<Table> {
        let level = self.session.borrow().world.level.clone();
        let name = level.zone_name(zone);
        let key = format!("{} {name}", if level.tile_map().is_some() { 0 } else { class });
        if let Some(known) = self.zones.raw_get(key.as_str())? {
            return Ok(known);
        }
        let table = record!(lua, name = name)?;
        table.set_metatable(Some(self.zone.clone()))?;
        self.zones.raw_set(key, &table)?;
        Ok(table)
    }

    pub(super) fn handle_of(&self, lua: &Lua, job: JobId) -> Result<Table> {
        let handle = record!(lua, id = job.0)?;
        handle.set_metatable(Some(self.handle.clone()))?;
        Ok(handle)
    }
}

/// A table with named fields.
macro_rules! record {
    ($lua:expr, $($key:ident = $value:expr),* $(,)?) => {
        $lua.create_table_from([$((stringify!($key), mlua::IntoLua::into_lua($value, $lua)?)),*])
    };
}
pub(super) use record;

pub fn from_json(lua: &Lua, value: &serde_json::Value) -> Result<Value> {
    use serde_json::Value as Json;
    match value {
        Json::Null => Ok(Value::Nil),
        Json::Bool(flag) => flag.into_lua(lua),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().into_lua(lua), |whole| whole.into_lua(lua))
        }
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(items) => {
            items.iter().map(|item| from_json(lua, item)).collect::<Result<Vec<_>>>()?.into_lua(lua)
        }
        Json::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| Ok((key.as_str(), from_json(lua, value)?)));
            lua.create_table_from(fields.collect::<Result<Vec<_>>>()?)?.into_lua(lua)
        }
    }
}
