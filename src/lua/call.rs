//! One call from Lua: its arguments, checked, with errors that name the argument and the line.

use std::cell::{Ref, RefMut};
use std::fmt::Display;

use mlua::{Error, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};

use super::arg::{Arg, show};
use super::{Context, errors};
use crate::app::{self, Session};
use crate::bots::Bot;
use crate::formats::suggestion;
use crate::formats::text::excerpt;
use crate::geometry::Vec3;
use crate::nav::flow::Flow;
use crate::nav::grid::{Grid, ZonedPos};
use crate::world::ClassNav;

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

    pub fn class_nav(&self, class: usize) -> RefMut<'a, ClassNav> {
        RefMut::map(self.session(), |session| &mut session.world.classes[class])
    }

    pub fn grid(&self, class: usize) -> Result<Ref<'a, Grid>> {
        self.check(self.class_nav(class).nav.grid().map(drop).map_err(app::Error::from))?;
        let session = self.context.session.borrow();
        Ok(Ref::map(session, |session| {
            session.world.classes[class].nav.built_grid().expect("it was just built")
        }))
    }

    /// Raises a command's error in the script.
    pub fn check<T>(&self, outcome: std::result::Result<T, app::Error>) -> Result<T> {
        outcome.map_err(|error| match error {
            app::Error::InvalidArgument { .. } => self.error(format!("option {error}")),
            _ => self.error(error),
        })
    }

    /// Acts on the bot whose method this is.
    pub fn with_bot<T>(&self, action: impl FnOnce(&mut Bot) -> T) -> Result<T> {
        let id = self.arg(0, "self").bot()?;
        self.session().world.bot_mut(id).map(action).ok_or_else(|| self.error("the bot has been removed"))
    }

    /// The same, without waking it.
    pub fn look_at_bot<T>(&self, look: impl FnOnce(&Bot) -> T) -> Result<T> {
        let id = self.arg(0, "self").bot()?;
        self.session().world.bot(id).map(look).ok_or_else(|| self.error("the bot has been removed"))
    }

    pub fn with_flow<T>(&self, class: usize, action: impl FnOnce(&Flow, &Grid) -> T) -> Result<T> {
        let nav = &self.class_nav(class).nav;
        Ok(action(&nav.flow, self.check(nav.grid().map_err(app::Error::from))?))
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

    /// A vector that, in a room, says which zone it is in.
    pub fn located(&self, point: ZonedPos) -> Result<Table> {
        let vector = self.vector(point.pos)?;
        if let Some(zone) = point.zone.filter(|_| self.session().world.level.room.is_some()) {
            vector.raw_set("zone", self.context.zone_of(self.lua, 0, zone)?)?;
        }
        Ok(vector)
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
    pub fn write_outcome(&self, outcome: std::result::Result<(), app::Error>) -> Result<MultiValue> {
        self.file_outcome(outcome.inspect_err(|error| self.session().console.warn(error)))
    }

    /// `true`, or `nil` and what was wrong with the file.
    pub fn file_outcome(&self, outcome: std::result::Result<(), app::Error>) -> Result<MultiValue> {
        outcome.map_or_else(|why| self.none(why), |()| self.give(true))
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

    /// Each option that the table has.
    pub fn given(&self) -> impl Iterator<Item = Arg<'a>> {
        self.given.iter().map(|(name, value)| Arg {
            call: self.call,
            role: "option",
            name,
            value: value.clone(),
        })
    }

    /// The index of the class that the option `class` names.
    pub fn class(&self) -> Result<usize> {
        self.call.check(self.call.session().class_for(self.get("class", Arg::text)?.as_deref(), None))
    }

    /// As [`Self::class`]; but with no such option, the class of `mover` if that is a bot.
    pub fn class_for(&self, mover: &Arg) -> Result<usize> {
        let name = self.get("class", Arg::text)?;
        let bot = if mover.is_bot() { Some(mover.bot()?) } else { None };
        self.call.check(self.call.session().class_for(name.as_deref(), bot))
    }
}
