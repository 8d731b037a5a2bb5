//! One call from a script: what a binding can reach, and how it returns results and raises errors.

use std::cell::{Ref, RefMut};
use std::fmt::Display;

use mlua::{Error, IntoLua, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};

use super::context::Context;
use super::errors;
use crate::app::commands::options::RouteOptions;
use crate::app::{self, Session};
use crate::bots::BotId;
use crate::geometry::Vec3;
use crate::nav::Nav;
use crate::nav::costs::Costs;
use crate::nav::grid::{Grid, ZonedPos};
use crate::nav::navcells::TooLargeError;
use crate::world::ClassNav;

/// A function's name in Lua, and its body.
pub type Binding = (&'static str, fn(&Call) -> Result<MultiValue>);

/// [`Self::session`], [`Self::class_nav`] and [`Self::grid`] all borrow one `RefCell`. Drop each borrow
/// before taking another, reading a bot or a waypoint from an argument, or running a script's code.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub context: &'a Context,
    /// The name as a script writes it, such as `waypoints.route`.
    pub name: &'a str,
    pub args: MultiValue,
}

impl<'a> Call<'a> {
    pub fn session(&self) -> RefMut<'a, Session> {
        self.context.session.borrow_mut()
    }

    /// The same call, as a script knows it.
    pub fn named(&self, name: &'a str) -> Self {
        Self { name, args: self.args.clone(), ..*self }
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

    /// Raises a refusal of a question for the grid in the script.
    pub fn ask<T>(
        &self,
        class: usize,
        question: impl FnOnce(&Nav) -> std::result::Result<T, TooLargeError>,
    ) -> Result<T> {
        let answer = question(&self.class_nav(class).nav);
        self.check(answer.map_err(app::Error::from))
    }

    /// As [`Self::ask`], under the costs that some options name, as they are now.
    pub fn ask_under<T>(
        &self,
        class: usize,
        options: &RouteOptions,
        question: impl FnOnce(&Nav, &Costs) -> std::result::Result<T, TooLargeError>,
    ) -> Result<T> {
        let world = &self.session().world;
        let router = world.classes[class].router();
        let costs = router.costs(&self.check(options.for_router(world))?);
        self.check(question(router.nav, &costs).map_err(app::Error::from))
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error::runtime(errors::with_script_line(self.lua, &format!("{}: {message}", self.name)))
    }

    pub fn vector(&self, pos: Vec3) -> Result<Table> {
        self.context.lua_vector(pos)
    }

    /// A vector that, in a room, says which zone it is in.
    pub fn zoned_vector(&self, point: ZonedPos) -> Result<Table> {
        let vector = self.vector(point.pos)?;
        let is_room = self.session().world.level.has_drawn_zones();
        if is_room && let Some(zone) = point.zone {
            vector.raw_set("zone", self.context.lua_zone(self.lua, 0, zone)?)?;
        }
        Ok(vector)
    }

    pub fn returns(&self, values: impl IntoLuaMulti) -> Result<MultiValue> {
        values.into_lua_multi(self.lua)
    }

    pub fn returns_list<T: IntoLua>(&self, items: impl Iterator<Item = Result<T>>) -> Result<MultiValue> {
        self.returns(items.collect::<Result<Vec<_>>>()?)
    }

    pub fn returns_bots(&self, ids: impl IntoIterator<Item = BotId>) -> Result<MultiValue> {
        self.returns_list(ids.into_iter().map(|id| self.context.lua_bot(id)))
    }

    /// Returns `nil` and the reason: there is no answer, but the call was not misused.
    pub fn returns_nil(&self, reason: impl Display) -> Result<MultiValue> {
        self.returns((Value::Nil, reason.to_string()))
    }

    /// The same as [`Self::returns_outcome`], with a warning: a script that ignores the result must not
    /// leave its user believing that the file was written.
    pub fn write_outcome(&self, outcome: std::result::Result<(), app::Error>) -> Result<MultiValue> {
        if let Err(error) = &outcome {
            self.session().console.warn(error);
        }
        self.returns_outcome(outcome)
    }

    /// Returns `true`, or `nil` and the error.
    pub fn returns_outcome(&self, outcome: std::result::Result<(), app::Error>) -> Result<MultiValue> {
        outcome.map_or_else(|error| self.returns_nil(error), |()| self.returns(true))
    }
}
