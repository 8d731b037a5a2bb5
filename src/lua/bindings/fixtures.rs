//! `level`: fixtures, and their methods.

use mlua::{MultiValue, Result};

use crate::app::commands::fixtures;
use crate::level::FixtureId;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::world::FixtureAction;

pub const LEVEL: &[Binding] = &[("fixtures", all), ("fixture", named)];
pub const METHODS: &[Binding] = &[
    ("open", |call| work(call, FixtureAction::Open)),
    ("close", |call| work(call, FixtureAction::Close)),
    ("press", |call| work(call, FixtureAction::Press)),
    ("lock", lock),
    ("unlock", |call| work(call, FixtureAction::Unlock)),
    ("state", state),
    ("position", position),
];

fn all(call: &Call) -> Result<MultiValue> {
    let level = call.session().world.level.clone();
    call.returns_list(level.fixtures.all().map(|(id, _)| call.context.lua_fixture(call.lua, id)))
}

fn named(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    let found = fixtures::find(&call.session().world, &name);
    match found {
        Ok(id) => call.returns(call.context.lua_fixture(call.lua, id)?),
        Err(error) => call.returns_nil(error),
    }
}

/// A fixture goes by its name, since the level may have been read again.
fn own_name(call: &Call) -> Result<String> {
    call.arg(0, "self").object_id(&call.context.meta.fixture, "a fixture")
}

fn own_id(call: &Call) -> Result<FixtureId> {
    let name = own_name(call)?;
    call.check(fixtures::find(&call.session().world, &name))
}

fn work(call: &Call, action: FixtureAction) -> Result<MultiValue> {
    let name = own_name(call)?;
    let has_worked = call.check(fixtures::work(&mut call.session().world, &name, action))?;
    if call.context.scheduler.borrow().current_info().load.is_some() {
        call.context.loads.borrow_mut().fixtures.insert(name);
    }
    call.returns(has_worked)
}

fn lock(call: &Call) -> Result<MultiValue> {
    let read =
        |teams: &Arg| if teams.value.is_string() { Ok(vec![teams.text()?]) } else { teams.list(Arg::text) };
    work(call, FixtureAction::Lock(call.arg(1, "teams").optional(read)?.unwrap_or_default()))
}

fn state(call: &Call) -> Result<MultiValue> {
    let id = own_id(call)?;
    let state = fixtures::describe(&call.session().world, id).state;
    call.returns(state)
}

fn position(call: &Call) -> Result<MultiValue> {
    let id = own_id(call)?;
    let center = fixtures::center(&call.session().world, id);
    call.returns(call.vector(center)?)
}
