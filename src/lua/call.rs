//! One call from Lua: its arguments, checked, with errors that name the argument and the line.

use std::cell::RefMut;
use std::fmt::Display;
use std::path::PathBuf;

use mlua::{Error, Function, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};

use super::access::Mode;
use super::{Context, errors};
use crate::bots::{Bot, BotId};
use crate::formats::suggestion;
use crate::formats::text::excerpt;
use crate::geometry::{Vec3, is_usable};
use crate::session::{BadInput, Session};
use crate::waypoints::{End, Navigator, WaypointId};

/// Bytes in a name, a tag or a path. The host's copies of them are outside the scripts' memory limit.
const LONGEST_TEXT: usize = 4096;

pub struct Call<'a> {
    pub lua: &'a Lua,
    pub context: &'a Context,
    /// As a script writes it, such as `waypoints.route`.
    pub name: &'a str,
    pub args: MultiValue,
}

impl<'a> Call<'a> {
    pub fn session(&self) -> RefMut<'a, Session> {
        self.context.session.borrow_mut()
    }

    pub fn navigator(&self, class: usize) -> RefMut<'a, Navigator> {
        RefMut::map(self.session(), |session| &mut session.world.navigators[class])
    }

    /// Acts on the bot whose method this is.
    pub fn with_bot<T>(&self, action: impl FnOnce(&mut Bot) -> T) -> Result<T> {
        let id = self.arg(0, "self").bot()?;
        self.session().world.bot_mut(id).map(action).ok_or_else(|| self.error("the bot has been removed"))
    }

    pub fn arg(&self, index: usize, name: &'static str) -> Arg<'_> {
        Arg { call: self, role: "argument", name, value: self.args.get(index).cloned().unwrap_or(Value::Nil) }
    }

    /// A table of options, which may be absent, with no keys but the `known` ones.
    pub fn options(&self, index: usize, known: &[&'static str]) -> Result<Options<'_>> {
        let given = self.arg(index, "options");
        // The second result of a call in the last argument lands here, as in `get(nearest(p))`.
        let spilled = given.value.is_boolean() || given.has_metatable(&self.context.vector);
        let table = if spilled { None } else { given.optional(Arg::table)? };
        let mut given = Vec::new();
        table.iter().try_for_each(|table| {
            table.for_each(|key: Value, value: Value| {
                let name = key
                    .as_string()
                    .and_then(|key| known.iter().find(|name| key.as_bytes() == name.as_bytes()));
                given.push((*name.ok_or_else(|| self.unknown_option(&key, known))?, value));
                Ok(())
            })
        })?;
        Ok(Options { call: self, given })
    }

    fn unknown_option(&self, key: &Value, known: &[&str]) -> Error {
        let key = key.as_string().map_or_else(|| show(key), |key| excerpt(&key.to_string_lossy()));
        self.error(format!("unknown option `{key}`; {}", suggestion(&key, known.iter().copied())))
    }

    /// The class named by a table of options that holds nothing else.
    pub fn class(&self, index: usize) -> Result<usize> {
        self.options(index, &["class"])?.class()
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::runtime(errors::blame(self.lua, &format!("{}: {cause}", self.name)))
    }

    pub fn vector(&self, pos: Vec3) -> Result<Table> {
        self.context.vector_of(pos)
    }

    pub fn give(&self, values: impl IntoLuaMulti) -> Result<MultiValue> {
        values.into_lua_multi(self.lua)
    }

    pub fn done(&self) -> Result<MultiValue> {
        Ok(MultiValue::new())
    }

    /// "There is none", and why.
    pub fn none(&self, reason: impl Display) -> Result<MultiValue> {
        self.give((Value::Nil, reason.to_string()))
    }

    /// The same as [`Self::file_outcome`], with a warning: a script that ignores the result must not
    /// leave its user believing that the file was written.
    pub fn write_outcome(&self, outcome: std::result::Result<(), BadInput>) -> Result<MultiValue> {
        self.file_outcome(outcome.inspect_err(|BadInput(why)| self.session().console.warn(why)))
    }

    /// `true`, or `nil` and what was wrong with the file.
    pub fn file_outcome(&self, outcome: std::result::Result<(), BadInput>) -> Result<MultiValue> {
        outcome.map_or_else(|BadInput(why)| self.none(why), |()| self.give(true))
    }
}

pub struct Options<'a> {
    call: &'a Call<'a>,
    given: Vec<(&'static str, Value)>,
}

impl<'a> Options<'a> {
    pub fn get<T>(&self, name: &'static str, read: impl FnOnce(&Arg<'a>) -> Result<T>) -> Result<Option<T>> {
        let value =
            self.given.iter().find(|(key, _)| *key == name).map_or(Value::Nil, |(_, value)| value.clone());
        Arg { call: self.call, role: "option", name, value }.optional(read)
    }

    pub fn flag(&self, name: &'static str, usual: bool) -> Result<bool> {
        Ok(self.get(name, Arg::boolean)?.unwrap_or(usual))
    }

    /// The index of the navigator for the option `class`.
    pub fn class(&self) -> Result<usize> {
        let Some(name) = self.get("class", Arg::text)? else { return Ok(0) };
        let index = self.call.session().class_index(&name);
        index.map_err(|BadInput(why)| self.call.error(why))
    }
}

/// Tables are read raw, so that checking an argument never runs a script's code.
pub struct Arg<'a> {
    call: &'a Call<'a>,
    role: &'static str,
    name: &'static str,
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
    pub fn path(&self, mode: Mode) -> Result<std::result::Result<PathBuf, BadInput>> {
        let path = PathBuf::from(self.text()?);
        // What is checked must be just what is opened.
        self.value
            .as_string()
            .and_then(|text| text.to_str().ok())
            .ok_or_else(|| self.wrong("valid UTF-8"))?;
        Ok(self.call.context.access.check(&path, mode).map(|()| path).map_err(BadInput))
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

    pub fn list<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.as_table().ok_or_else(|| self.wrong("a list"))?.sequence_values();
        items.map(|value| read(&Self { value: value?, role: "each item of", ..*self })).collect()
    }

    /// A length or a time.
    pub fn amount(&self) -> Result<f64> {
        number(&self.value).filter(|&amount| amount >= 0.0).ok_or_else(|| self.wrong("a number of 0 or more"))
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
        let (id, navigator) = (self.id()?, self.call.navigator(class));
        let stale = |error: crate::waypoints::EditError| {
            self.call.error(format!("{} `{}`: {}", self.role, self.name, error.describe(&navigator)))
        };
        navigator.waypoint(id).map(|_| id).map_err(stale)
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
            .map(|own| self.call.context.frame.inward(own))
            .ok_or_else(|| self.wrong("a position, such as vec(1, 2, 3), or a place"))?;
        if is_usable(pos) { Ok(pos) } else { Err(self.wrong("a position of finite numbers within ±1e9")) }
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
fn show(value: &Value) -> String {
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
