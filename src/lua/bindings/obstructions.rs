//! `grid`: obstructions and paint, and their methods.

use mlua::{MultiValue, Result};

use crate::app::commands::obstructions;
use crate::level::{Obstruction, ObstructionId};
use crate::lua::args::{Arg, OptionTable};
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::values::object;

pub const FUNCTIONS: &[Binding] = &[
    ("obstruct", obstruct),
    ("paint", paint),
    ("obstructions", all),
    ("may_build", may_build),
    ("in_the_way", in_the_way),
    ("make_room", make_room),
];
pub const PAINT_METHODS: &[Binding] = &[("move", move_paint), ("remove", remove_paint)];
pub const METHODS: &[Binding] =
    &[("move", move_obstruction), ("remove", remove), ("stands", stands), ("distance", distance)];

const OBSTRUCTION_KEYS: Keys = Keys { extra: &["keep"], except: &[], preset: None };
const PAINT_KEYS: Keys =
    Keys { extra: &["cost", "class", "keep"], except: &["height", "blocks_sight"], preset: None };

/// The obstruction that the first argument describes, and that table's options.
fn site<'a>(call: &'a Call, keys: Keys) -> Result<(Obstruction, OptionTable<'a>)> {
    call.arg(0, "site").table()?;
    let (request, options) = read_request(call, 0, keys)?;
    let zone = options.get("pos", Arg::zoned_pos)?.and_then(|pos| pos.zone);
    Ok((call.check(obstructions::site(&call.session().world, request, zone))?, options))
}

fn obstruct(call: &Call) -> Result<MultiValue> {
    let (site, options) = site(call, OBSTRUCTION_KEYS)?;
    let keep = options.flag("keep", false)?;
    let obstruction = call.check(obstructions::obstruct(&mut call.session().world, site))?;
    tie_to_load(call, obstruction.id, keep);
    call.returns(call.context.lua_obstruction(call.lua, &obstruction)?)
}

fn paint(call: &Call) -> Result<MultiValue> {
    let (site, options) = site(call, PAINT_KEYS)?;
    let cost =
        options.get("cost", |cost| cost.number().map_err(|_| cost.invalid(obstructions::VALID_COSTS)))?;
    let cost = cost.ok_or_else(|| call.error("it needs a `cost`"))?;
    let class = options.get("class", Arg::text)?;
    let keep = options.flag("keep", false)?;
    let paint = call.check(obstructions::paint(&mut call.session(), site, cost, class))?;
    tie_to_load(call, paint.id, keep);
    call.returns(object!(
        call.lua,
        call.context.meta.paint,
        id = paint.id.0,
        pos = call.vector(paint.pos())?,
        cost
    )?)
}

/// Unless it is to be kept, an obstruction goes when the script that made it is reloaded.
fn tie_to_load(call: &Call, id: ObstructionId, keep: bool) {
    if !keep && call.context.scheduler.borrow().current_info().load.is_some() {
        call.context.loads.borrow_mut().obstructions.insert(id);
    }
}

fn all(call: &Call) -> Result<MultiValue> {
    let mut all = call.session().world.level.obstructions().all();
    all.retain(|obstruction| !obstruction.is_door);
    call.returns_list(all.iter().map(|obstruction| call.context.lua_obstruction(call.lua, obstruction)))
}

fn may_build(call: &Call) -> Result<MultiValue> {
    let (site, _) = site(call, OBSTRUCTION_KEYS)?;
    let class = call.class(1)?;
    let outcome = call.class_nav(class).nav.navcells.may_build(&site);
    let Err(blocked) = outcome else { return call.returns(true) };
    let reason = blocked.obstacle.describe(call.class_nav(class).physics());
    call.returns((false, reason, call.vector(blocked.pos)?))
}

fn in_the_way(call: &Call) -> Result<MultiValue> {
    let (site, _) = site(call, OBSTRUCTION_KEYS)?;
    let ids = call.session().world.bots_under(&site);
    call.returns_bots(ids)
}

fn make_room(call: &Call) -> Result<MultiValue> {
    let (site, _) = site(call, OBSTRUCTION_KEYS)?;
    let ids = call.session().world.bots_under(&site);
    call.session().world.make_room(&site);
    call.returns_bots(ids)
}

fn remove(call: &Call) -> Result<MultiValue> {
    unobstruct(call, call.arg(0, "self").obstruction_id()?)
}

fn remove_paint(call: &Call) -> Result<MultiValue> {
    unobstruct(call, paint_id(call)?)
}

fn paint_id(call: &Call) -> Result<ObstructionId> {
    call.arg(0, "self").object_id(&call.context.meta.paint, "a paint").map(ObstructionId)
}

fn move_obstruction(call: &Call) -> Result<MultiValue> {
    relocate(call, call.arg(0, "self").obstruction_id()?)
}

fn move_paint(call: &Call) -> Result<MultiValue> {
    relocate(call, paint_id(call)?)
}

fn relocate(call: &Call, id: ObstructionId) -> Result<MultiValue> {
    let pos = call.context.frame.to_external(call.arg(1, "pos").position()?);
    let angle = call.arg(2, "angle").optional(Arg::number)?;
    let moved = call.check(obstructions::relocate(&mut call.session().world, id, pos, angle))?;
    call.arg(0, "self").table()?.raw_set("pos", call.vector(moved.pos())?)?;
    call.returns(())
}

fn unobstruct(call: &Call, id: ObstructionId) -> Result<MultiValue> {
    call.context.loads.borrow_mut().obstructions.remove(&id);
    call.returns(call.session().world.unobstruct(id).is_some())
}

fn stands(call: &Call) -> Result<MultiValue> {
    let id = call.arg(0, "self").obstruction_id()?;
    call.returns(call.session().world.level.obstructions().get(id).is_some())
}

fn distance(call: &Call) -> Result<MultiValue> {
    let obstruction = call.arg(0, "self").obstruction()?;
    let pos = call.arg(1, "pos").position()?;
    call.returns(obstruction.footprint.distance_and_normal(pos.truncate()).0)
}
