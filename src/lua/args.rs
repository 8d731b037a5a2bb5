//! Reading a call's arguments and options as the types that they should have. Errors name the argument.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use mlua::{AnyUserData, Error, FromLua, Function, Result, Table, UserData, Value};

use super::access::AccessMode;
use super::call::Call;
use crate::app;
use crate::app::commands::checks::MAX_NUMBER;
use crate::app::commands::options::RouteOptions;
use crate::app::commands::target;
use crate::bots::{Bot, BotId, Goal};
use crate::formats::suggestion;
use crate::formats::text::excerpt;
use crate::geometry::{Vec2, Vec3, is_valid_position};
use crate::level::{Obstruction, ObstructionId};
use crate::nav::flow::Goals;
use crate::nav::grid::ZonedPos;
use crate::waypoints::{End, WaypointId};

/// Bytes in a name, a tag or a path. The host's copies of them are outside the scripts' memory limit.
const MAX_TEXT_BYTES: usize = 4096;

impl Call<'_> {
    pub fn arg(&self, index: usize, name: &'static str) -> Arg<'_> {
        Arg { call: self, role: "argument", name, value: self.args.get(index).cloned().unwrap_or(Value::Nil) }
    }

    /// A table of options, which may be absent, with no keys but the `known` ones.
    pub fn options(&self, index: usize, known: &[&'static str]) -> Result<OptionTable<'_>> {
        let table = self.arg(index, "options");
        // The second result of a call in the last argument lands here, as in `get(nearest(p))`.
        let is_extra_result = table.value.is_boolean() || table.has_metatable(&self.context.meta.vector);
        let mut given = Vec::new();
        if !is_extra_result && !table.value.is_nil() {
            table.table()?.for_each(|key: Value, value: Value| {
                let text = key.as_string();
                let name = text.and_then(|text| known.iter().find(|name| text.as_bytes() == name.as_bytes()));
                let name = name.ok_or_else(|| self.unknown_option(&key, known))?;
                given.push(Arg { call: self, role: "option", name, value });
                Ok(())
            })?;
        }
        Ok(OptionTable { call: self, given })
    }

    fn unknown_option(&self, key: &Value, known: &[&str]) -> Error {
        let key = key.as_string().map_or_else(|| show(key), |key| excerpt(&key.to_string_lossy()));
        self.error(format!("unknown option `{key}`; {}", suggestion(&key, known.iter().copied())))
    }

    /// The class named by a table of options that holds nothing else.
    pub fn class(&self, index: usize) -> Result<usize> {
        self.options(index, &["class"])?.class()
    }

    /// The bot that the calling task is taking over a link, if it is.
    pub fn traveller(&self) -> Option<BotId> {
        self.context.scheduler.borrow().current_info().traveller
    }

    /// The bot whose method this is.
    pub fn self_bot(&self) -> Result<BotId> {
        self.arg(0, "self").bot()
    }

    /// Changes the bot whose method this is, and wakes it.
    pub fn with_bot_mut<T>(&self, action: impl FnOnce(&mut Bot) -> T) -> Result<T> {
        let id = self.self_bot()?;
        self.session().world.bot_mut(id).map(action).ok_or_else(|| self.error("the bot has been removed"))
    }

    /// Reads the bot whose method this is, without waking it.
    pub fn with_bot<T>(&self, look: impl FnOnce(&Bot) -> T) -> Result<T> {
        let id = self.self_bot()?;
        self.session().world.bot(id).map(look).ok_or_else(|| self.error("the bot has been removed"))
    }
}

pub struct OptionTable<'a> {
    call: &'a Call<'a>,
    pub given: Vec<Arg<'a>>,
}

impl<'a> OptionTable<'a> {
    pub fn get<T>(&self, name: &'static str, read: impl FnOnce(&Arg<'a>) -> Result<T>) -> Result<Option<T>> {
        self.given.iter().find(|option| option.name == name).map(read).transpose()
    }

    /// A distance that is infinite unless given.
    pub fn max_distance(&self, name: &'static str) -> Result<f64> {
        Ok(self.get(name, Arg::non_negative)?.unwrap_or(f64::INFINITY))
    }

    pub fn flag(&self, name: &'static str, default: bool) -> Result<bool> {
        Ok(self.get(name, Arg::boolean)?.unwrap_or(default))
    }

    /// The index of the class that the option `class` names.
    pub fn class(&self) -> Result<usize> {
        self.call.check(self.call.session().class_for(self.get("class", Arg::text)?.as_deref(), None))
    }

    /// As [`Self::class`]; but with no such option, the class of `mover` if that is a bot.
    pub fn class_for(&self, mover: &Arg) -> Result<usize> {
        let name = self.get("class", Arg::text)?;
        let bot = mover.bot_if_any()?;
        self.call.check(self.call.session().class_for(name.as_deref(), bot))
    }
}

/// What a script's flow field holds. Only the goals and the options are held, so the field outlives every change to the level.
#[derive(Clone)]
pub struct FlowField {
    pub class: usize,
    pub goals: Goals,
    /// Its `costs`, `avoid` and `team`.
    pub options: RouteOptions,
}

impl UserData for FlowField {}

/// One argument, option, field or list item. Tables are read raw,
/// so that checking an argument never runs a script's code.
#[derive(Clone)]
pub struct Arg<'a> {
    pub call: &'a Call<'a>,
    pub role: &'static str,
    pub name: &'static str,
    pub value: Value,
}

impl Arg<'_> {
    /// The error for a value that is not what is `wanted`.
    pub fn invalid(&self, wanted: impl Display) -> Error {
        let Self { call, role, name, value } = self;
        call.error(format!("{role} `{name}` must be {wanted}, but is {}", show(value)))
    }

    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        if self.value.is_nil() { Ok(None) } else { read(self).map(Some) }
    }

    pub fn boolean(&self) -> Result<bool> {
        self.value.as_boolean().ok_or_else(|| self.invalid("true or false"))
    }

    pub fn text(&self) -> Result<String> {
        let text = self.value.as_string().ok_or_else(|| self.invalid("a string"))?;
        if text.as_bytes().len() > MAX_TEXT_BYTES {
            return Err(self.invalid(format!("at most {MAX_TEXT_BYTES} bytes long")));
        }
        Ok(text.to_string_lossy())
    }

    /// A path, or why the script may not use it.
    pub fn path(&self, mode: AccessMode) -> Result<std::result::Result<PathBuf, app::Error>> {
        let path = PathBuf::from(self.text()?);
        // What is checked must be just what is opened.
        if self.value.as_string().is_none_or(|text| text.to_str().is_err()) {
            return Err(self.invalid("valid UTF-8"));
        }
        Ok(self.call.context.access.check(&path, mode).map(|()| path).map_err(app::Error::InvalidRequest))
    }

    pub fn choice(&self, choices: &[&str]) -> Result<usize> {
        let text = self.value.as_string().map(|text| text.to_string_lossy());
        let index = choices.iter().position(|&choice| Some(choice) == text.as_deref());
        index.ok_or_else(|| self.invalid(format!("one of \"{}\"", choices.join("\", \""))))
    }

    pub fn function(&self) -> Result<Function> {
        self.value.as_function().cloned().ok_or_else(|| self.invalid("a function"))
    }

    pub fn table(&self) -> Result<Table> {
        self.value.as_table().cloned().ok_or_else(|| self.invalid("a table"))
    }

    pub fn field(&self, name: &'static str) -> Result<Self> {
        Ok(Self { value: self.table()?.raw_get(name)?, role: "the field", name, call: self.call })
    }

    pub fn list<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        // A table with keys but no items is a single thing, such as one bot, and not an empty list.
        let is_list = |table: &&Table| table.raw_len() > 0 || table.is_empty();
        let items =
            self.value.as_table().filter(is_list).ok_or_else(|| self.invalid("a list"))?.sequence_values();
        items.map(|value| read(&Self { value: value?, role: "each item of", ..*self })).collect()
    }

    pub fn number(&self) -> Result<f64> {
        number(&self.value).ok_or_else(|| self.invalid("a number"))
    }

    pub fn whole_number(&self) -> Result<u32> {
        whole_number(&self.value).ok_or_else(|| self.invalid("a whole number"))
    }

    pub fn number_where(&self, wanted: &str, is_valid: impl Fn(f64) -> bool) -> Result<f64> {
        number(&self.value).filter(|&number| is_valid(number)).ok_or_else(|| self.invalid(wanted))
    }

    pub fn non_negative(&self) -> Result<f64> {
        self.number_where("a number of 0 or more", |number| number >= 0.0)
    }

    /// A number from 0 to 1e9.
    pub fn length(&self) -> Result<f64> {
        self.non_negative()?;
        self.number_where("at most 1e9", |number| number <= MAX_NUMBER)
    }

    pub fn positive(&self) -> Result<f64> {
        self.number_where("a number above 0", |number| number > 0.0)?;
        self.length()
    }

    /// A formation's slot: so far to the right, and so far forward.
    pub fn slot(&self) -> Result<Vec2> {
        let table = self.table()?;
        let read = |key: &str, index: usize| {
            number(&table.raw_get(key).ok()?).or_else(|| number(&table.raw_get(index).ok()?))
        };
        // A vector's ground axes are x and y in some levels, and x and z in others.
        let forward = [read("y", 2), read("z", 3)].into_iter().flatten().reduce(|a, b| a + b);
        let slot =
            read("x", 1).zip(forward).map(Vec2::from).filter(|slot| is_valid_position(slot.extend(0.0)));
        slot.ok_or_else(|| self.invalid("two numbers"))
    }

    pub fn count(&self) -> Result<usize> {
        let count = whole_number(&self.value).filter(|&count| count > 0);
        Ok(count.ok_or_else(|| self.invalid("a whole number above 0"))? as usize)
    }

    pub fn id(&self) -> Result<WaypointId> {
        whole_number(&self.value).map(WaypointId).ok_or_else(|| self.invalid("a waypoint's id"))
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
        Ok(if let Some(id) = self.bot_if_any()? {
            Goal::Bot(id)
        } else if self.has_metatable(&self.call.context.meta.obstruction) {
            Goal::Obstruction(self.obstruction_id()?)
        } else if self.has_metatable(&self.call.context.meta.field) {
            Goal::Field(self.flow_field()?.goals)
        } else if number(&self.value).is_some() {
            Goal::Waypoint(self.waypoint(class)?)
        } else {
            Goal::Position(self.zoned_pos()?)
        })
    }

    /// Where a goal is now.
    pub fn point(&self, class: usize) -> Result<ZonedPos> {
        let goal = self.goal(class)?;
        self.call.check(target::locate(&self.call.session().world, class, &goal))
    }

    /// A position or a waypoint.
    pub fn end(&self, class: usize) -> Result<End> {
        if number(&self.value).is_some() {
            self.waypoint(class).map(End::Waypoint)
        } else {
            self.position().map(End::Position)
        }
    }

    fn has_metatable(&self, metatable: &Table) -> bool {
        self.object(metatable).is_some()
    }

    /// The table of an object with this metatable.
    fn object(&self, metatable: &Table) -> Option<&Table> {
        self.value.as_table().filter(|table| table.metatable().as_ref() == Some(metatable))
    }

    /// As [`Self::invalid`], with a hint if the object is missing from a call of its own method.
    fn invalid_object(&self, wanted: &str) -> Error {
        let hint = if self.name == "self" { " (call it with `:`, not `.`)" } else { "" };
        self.invalid(format!("{wanted}{hint}"))
    }

    /// The `id` of an object with this metatable.
    pub fn object_id<T: FromLua>(&self, metatable: &Table, wanted: &str) -> Result<T> {
        let id = self.object(metatable).and_then(|table| table.raw_get("id").ok());
        id.ok_or_else(|| self.invalid(format!("{wanted} (call it with `:`, not `.`)")))
    }

    /// A bot that is still in the world.
    pub fn bot(&self) -> Result<BotId> {
        let table = self.object(&self.call.context.meta.bot).ok_or_else(|| self.invalid_object("a bot"))?;
        let id = BotId(table.raw_get(&self.call.context.id_key).unwrap_or(0));
        if self.call.session().world.bot(id).is_none() {
            let name: String = table.raw_get::<Table>(&self.call.context.fields_key)?.raw_get("name")?;
            return Err(self.call.error(format!("the bot \"{name}\" has been removed")));
        }
        Ok(id)
    }

    pub fn bot_if_any(&self) -> Result<Option<BotId>> {
        if self.has_metatable(&self.call.context.meta.bot) { self.bot().map(Some) } else { Ok(None) }
    }

    /// The name of a layer of costs, which may be given as either.
    pub fn layer_name(&self) -> Result<String> {
        match self.object(&self.call.context.meta.layer) {
            Some(layer) => layer.raw_get("name"),
            None if self.value.is_string() && self.name != "self" => self.text(),
            None => Err(self.invalid_object("a layer")),
        }
    }

    pub fn flow_field(&self) -> Result<FlowField> {
        self.flow_field_if_any().ok_or_else(|| self.invalid_object("a field"))
    }

    pub fn flow_field_if_any(&self) -> Option<FlowField> {
        let data: AnyUserData = self.object(&self.call.context.meta.field)?.raw_get(1).ok()?;
        Some(data.borrow::<FlowField>().ok()?.clone())
    }

    pub fn obstruction_id(&self) -> Result<ObstructionId> {
        self.object_id(&self.call.context.meta.obstruction, "an obstruction").map(ObstructionId)
    }

    /// An obstruction that has not been removed.
    pub fn obstruction(&self) -> Result<Arc<Obstruction>> {
        let id = self.obstruction_id()?;
        let obstruction = self.call.session().world.level.obstructions().get(id);
        obstruction.ok_or_else(|| self.call.error(format!("obstruction {} has been removed", id.0)))
    }

    /// A position, with the zone that it is meant to be in: a bot's own, or the one that the field
    /// `zone` names in a room.
    pub fn zoned_pos(&self) -> Result<ZonedPos> {
        let pos = self.position()?;
        if let Some(id) = self.bot_if_any()? {
            return Ok(self.call.session().world.bot(id).map_or(pos.into(), Bot::zoned_pos));
        }
        let level = self.call.session().world.level.clone();
        if !level.has_drawn_zones() {
            return Ok(pos.into());
        }
        let field = |table: &Table, key| table.raw_get::<Value>(key).ok().filter(|value| !value.is_nil());
        let table = self.table()?;
        let given = field(&table, "zone").or_else(|| field(field(&table, "pos")?.as_table()?, "zone"));
        let Some(given) = given else { return Ok(pos.into()) };
        let value = given.as_table().and_then(|zone| field(zone, "name")).unwrap_or(given);
        let name = Self { value, role: "the zone of", ..*self }.text()?;
        let names = || level.drawn_zones().iter().map(|shape| shape.name.as_str());
        let unknown =
            || self.call.error(format!("no zone is named `{name}`; {}", suggestion(&name, names())));
        Ok(ZonedPos { pos, zone: Some(names().position(|known| known == name).ok_or_else(unknown)? as u32) })
    }

    /// Where a bot's eyes are; or those of a body of this class, standing at a position.
    pub fn eye(&self, class: usize) -> Result<Vec3> {
        let (pos, bot) = (self.position()?, self.bot_if_any()?);
        let world = &self.call.session().world;
        Ok(bot
            .and_then(|id| world.bot(id))
            .map_or_else(|| world.classes[class].physics().hull.eye(pos), Bot::eye))
    }

    /// A vector, a list of three numbers, a bot, or anything with a `pos`.
    pub fn position(&self) -> Result<Vec3> {
        if let Some(id) = self.bot_if_any()? {
            return Ok(self.call.session().world.bot(id).map(|bot| bot.body.pos).unwrap_or_default());
        }
        let read = |table| coordinates(table).or_else(|| coordinates(&table.raw_get("pos").ok()?));
        let pos = self.value.as_table().and_then(read).map(|pos| self.call.context.frame.to_internal(pos));
        let pos = pos.ok_or_else(|| self.invalid("a position, such as vec(1, 2, 3), or a place"))?;
        if !is_valid_position(pos) {
            return Err(self.invalid("a position of finite numbers within ±1e9"));
        }
        Ok(pos)
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_i64().map(|integer| integer as f64))
}

fn whole_number(value: &Value) -> Option<u32> {
    let number = number(value)?;
    (number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(&number)).then_some(number as u32)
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
