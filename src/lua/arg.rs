//! One argument or option of a call, read as the type that it should have.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use mlua::{Error, Function, Result, Table, Value};

use super::access::Mode;
use super::call::Call;
use crate::app;
use crate::app::commands::routing;
use crate::bots::{Bot, BotId, Goal};
use crate::formats::suggestion;
use crate::formats::text::excerpt;
use crate::geometry::{Vec3, is_valid_position};
use crate::level::{Obstruction, ObstructionId};
use crate::nav::grid::ZonedPos;
use crate::waypoints::{End, WaypointId};

/// Bytes in a name, a tag or a path. The host's copies of them are outside the scripts' memory limit.
const LONGEST_TEXT: usize = 4096;

/// Tables are read raw, so that checking an argument never runs a script's code.
#[derive(Clone)]
pub struct Arg<'a> {
    pub(super) call: &'a Call<'a>,
    pub(super) role: &'static str,
    pub(super) name: &'static str,
    pub value: Value,
}

impl Arg<'_> {
    pub fn wrong(&self, wanted: impl Display) -> Error {
        self.call.error(format!(
            "{} `{}` must be {wanted}, but is {}",
            self.role,
            self.name,
            show(&self.value)
        ))
    }

    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        (!self.value.is_nil()).then(|| read(self)).transpose()
    }

    pub fn boolean(&self) -> Result<bool> {
        self.value.as_boolean().ok_or_else(|| self.wrong("true or false"))
    }

    pub fn text(&self) -> Result<String> {
        let text = self.value.as_string().ok_or_else(|| self.wrong("a string"))?;
        let short = text.as_bytes().len() <= LONGEST_TEXT;
        short
            .then(|| text.to_string_lossy())
            .ok_or_else(|| self.wrong(format!("at most {LONGEST_TEXT} bytes long")))
    }

    /// A path, or why the script may not use it.
    pub fn path(&self, mode: Mode) -> Result<std::result::Result<PathBuf, app::Error>> {
        let path = PathBuf::from(self.text()?);
        // What is checked must be just what is opened.
        self.value
            .as_string()
            .and_then(|text| text.to_str().ok())
            .ok_or_else(|| self.wrong("valid UTF-8"))?;
        Ok(self.call.context.access.check(&path, mode).map(|()| path).map_err(app::Error::InvalidRequest))
    }

    pub fn choice(&self, choices: &[&str]) -> Result<usize> {
        let text = self.value.as_string().map(|text| text.to_string_lossy());
        let wanted = || format!("one of \"{}\"", choices.join("\", \""));
        choices.iter().position(|&choice| Some(choice) == text.as_deref()).ok_or_else(|| self.wrong(wanted()))
    }

    pub fn function(&self) -> Result<Function> {
        self.value.as_function().cloned().ok_or_else(|| self.wrong("a function"))
    }

    pub fn table(&self) -> Result<Table> {
        self.value.as_table().cloned().ok_or_else(|| self.wrong("a table"))
    }

    pub fn field(&self, name: &'static str) -> Result<Self> {
        Ok(Self { value: self.table()?.raw_get(name)?, role: "the field", name, call: self.call })
    }

    pub fn list<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.as_table().ok_or_else(|| self.wrong("a list"))?.sequence_values();
        items.map(|value| read(&Self { value: value?, role: "each item of", ..*self })).collect()
    }

    pub fn number(&self) -> Result<f64> {
        number(&self.value).ok_or_else(|| self.wrong("a number"))
    }

    pub fn whole(&self) -> Result<u32> {
        whole(&self.value).ok_or_else(|| self.wrong("a whole number"))
    }

    /// A length or a time.
    pub fn amount(&self) -> Result<f64> {
        number(&self.value).filter(|&amount| amount >= 0.0).ok_or_else(|| self.wrong("a number of 0 or more"))
    }

    /// An amount that is not endless.
    pub fn length(&self) -> Result<f64> {
        Some(self.amount()?).filter(|&length| length <= 1e9).ok_or_else(|| self.wrong("at most 1e9"))
    }

    pub fn finite(&self) -> Result<f64> {
        number(&self.value).filter(|number| number.is_finite()).ok_or_else(|| self.wrong("a finite number"))
    }

    pub fn positive(&self) -> Result<f64> {
        number(&self.value)
            .filter(|&amount| amount > 0.0 && amount <= 1e9)
            .ok_or_else(|| self.wrong("a number above 0"))
    }

    pub fn count(&self) -> Result<usize> {
        whole(&self.value)
            .filter(|&count| count > 0)
            .map(|count| count as usize)
            .ok_or_else(|| self.wrong("a whole number above 0"))
    }

    pub fn id(&self) -> Result<WaypointId> {
        whole(&self.value).map(WaypointId).ok_or_else(|| self.wrong("a waypoint's id"))
    }

    /// The id of a waypoint that exists.
    pub fn waypoint(&self, class: usize) -> Result<WaypointId> {
        let id = self.id()?;
        match self.call.class_nav(class).graph.waypoint(id) {
            Ok(_) => Ok(id),
            Err(unknown) => Err(self.call.error(format!("{} `{}`: {unknown}", self.role, self.name))),
        }
    }

    /// A position, a waypoint's id, a bot, an obstruction or a flow field.
    pub fn goal(&self, class: usize) -> Result<Goal> {
        Ok(if self.is_bot() {
            Goal::Bot(self.bot()?)
        } else if self.is_obstruction() {
            Goal::Obstruction(self.obstruction_id()?)
        } else if self.is_field() {
            Goal::Field(self.flow_field()?.goals)
        } else if number(&self.value).is_some() {
            Goal::Waypoint(self.waypoint(class)?)
        } else {
            Goal::Position(self.located()?)
        })
    }

    /// Where a goal is now.
    pub fn point(&self, class: usize) -> Result<ZonedPos> {
        let goal = self.goal(class)?;
        self.call.check(routing::locate(&self.call.session().world, class, &goal))
    }

    /// A position or a waypoint.
    pub fn end(&self, class: usize) -> Result<End> {
        if number(&self.value).is_some() {
            self.waypoint(class).map(End::Waypoint)
        } else {
            self.position().map(End::Position)
        }
    }

    pub fn has_metatable(&self, metatable: &Table) -> bool {
        self.value.as_table().is_some_and(|table| table.metatable().as_ref() == Some(metatable))
    }

    pub fn is_bot(&self) -> bool {
        self.has_metatable(&self.call.context.bot)
    }

    /// A bot that is still in the world.
    pub fn bot(&self) -> Result<BotId> {
        let table = self.value.as_table().filter(|_| self.is_bot());
        let table = table.ok_or_else(|| {
            self.wrong(if self.name == "self" { "a bot (call it with `:`, not `.`)" } else { "a bot" })
        })?;
        let id = BotId(table.raw_get(&self.call.context.id_key).unwrap_or(0));
        let name = || table.raw_get::<String>("name").unwrap_or_default();
        self.call
            .session()
            .world
            .bot(id)
            .map(|_| id)
            .ok_or_else(|| self.call.error(format!("the bot \"{}\" has been removed", name())))
    }

    pub fn is_obstruction(&self) -> bool {
        self.has_metatable(&self.call.context.obstruction)
    }

    pub fn obstruction_id(&self) -> Result<ObstructionId> {
        let id = self
            .value
            .as_table()
            .filter(|_| self.is_obstruction())
            .and_then(|table| table.raw_get("id").ok());
        id.map(ObstructionId).ok_or_else(|| self.wrong("an obstruction (call it with `:`, not `.`)"))
    }

    /// One that still stands.
    pub fn obstruction(&self) -> Result<Arc<Obstruction>> {
        let id = self.obstruction_id()?;
        let standing = self.call.session().world.level.obstructions().get(id);
        standing.ok_or_else(|| self.call.error(format!("obstruction {} has been removed", id.0)))
    }

    /// A position, with the zone that it is meant to be in: a bot's own, or the one that the field
    /// `zone` names in a room.
    pub fn located(&self) -> Result<ZonedPos> {
        let pos = self.position()?;
        if self.is_bot() {
            let id = self.bot()?;
            return Ok(self.call.session().world.bot(id).map_or(pos.into(), Bot::zoned_pos));
        }
        let level = self.call.session().world.level.clone();
        let Some(room) = &level.room else { return Ok(pos.into()) };
        let field = |table: &Table, key| table.raw_get::<Value>(key).ok().filter(|value| !value.is_nil());
        let table = self.table()?;
        let given = field(&table, "zone").or_else(|| field(field(&table, "pos")?.as_table()?, "zone"));
        let Some(given) = given else { return Ok(pos.into()) };
        let value = given.as_table().and_then(|zone| field(zone, "name")).unwrap_or(given);
        let name = Self { value, role: "the zone of", ..*self }.text()?;
        let names = || room.zone_shapes.iter().map(|drawing| drawing.name.as_str());
        let unknown =
            || self.call.error(format!("no zone is named `{name}`; {}", suggestion(&name, names())));
        Ok(ZonedPos { pos, zone: Some(names().position(|known| known == name).ok_or_else(unknown)? as u32) })
    }

    /// A vector, a list of three numbers, a bot, or anything with a `pos`.
    pub fn position(&self) -> Result<Vec3> {
        if self.is_bot() {
            let id = self.bot()?;
            return Ok(self.call.session().world.bot(id).map(|bot| bot.body.pos).unwrap_or_default());
        }
        let own = self
            .value
            .as_table()
            .and_then(|table| coordinates(table).or_else(|| coordinates(&table.raw_get("pos").ok()?)));
        let pos = own
            .map(|own| self.call.context.frame.to_internal(own))
            .ok_or_else(|| self.wrong("a position, such as vec(1, 2, 3), or a place"))?;
        if is_valid_position(pos) {
            Ok(pos)
        } else {
            Err(self.wrong("a position of finite numbers within ±1e9"))
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_i64().map(|whole| whole as f64))
}

fn whole(value: &Value) -> Option<u32> {
    number(value)
        .filter(|number| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(number))
        .map(|number| number as u32)
}

fn coordinates(table: &Table) -> Option<[f64; 3]> {
    let read = |key: &str, index: usize| {
        number(&table.raw_get(key).ok()?).or_else(|| number(&table.raw_get(index).ok()?))
    };
    Some([read("x", 1)?, read("y", 2)?, read("z", 3)?])
}

/// A value as an error quotes it.
pub(super) fn show(value: &Value) -> String {
    match value {
        Value::String(text) => format!("\"{}\"", excerpt(&text.to_string_lossy())),
        Value::Nil | Value::Boolean(_) | Value::Integer(_) | Value::Number(_) => {
            value.to_string().unwrap_or_default()
        }
        Value::Table(table) => match (coordinates(table), table.raw_len()) {
            (Some([x, y, z]), _) => format!("({x}, {y}, {z})"),
            (None, 0) => "a table".into(),
            (None, length) => format!("a list of {length}"),
        },
        other => format!("a {}", other.type_name()),
    }
}
