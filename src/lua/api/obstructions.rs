//! `grid`: putting up buildings and fences, painting the ground, and the methods of what that gives.

use mlua::{MultiValue, Result, Table, Value};

use super::Binding;
use crate::app::commands::obstructions;
use crate::bots::BotId;
use crate::level::{Obstruction, ObstructionId};
use crate::lua::arg::Arg;
use crate::lua::call::{Call, Options};
use crate::lua::request::{Keys, read_request};
use crate::lua::values::record;

pub const FUNCTIONS: &[Binding] = &[
    ("obstruct", obstruct),
    ("paint", paint),
    ("obstructions", all),
    ("may_build", may_build),
    ("in_the_way", in_the_way),
    ("make_room", make_room),
];
pub const PAINT: &[Binding] = &[("remove", remove_paint)];
pub const METHODS: &[Binding] = &[("remove", remove), ("stands", stands), ("distance", distance)];

const OBSTRUCTION_KEYS: Keys = Keys { extra: &["keep"], except: &[], preset: None };
const PAINT_KEYS: Keys =
    Keys { extra: &["cost", "class", "keep"], except: &["height", "blocks_sight"], preset: None };

/// The obstruction that the first argument describes, and that table's options.
fn site<'a>(call: &'a Call, keys: Keys) -> Result<(Obstruction, Options<'a>)> {
    call.arg(0, "site").table()?;
    let (request, options) = read_request(call, 0, keys)?;
    let zone = options.get("pos", Arg::located)?.and_then(|pos| pos.zone);
    Ok((call.check(obstructions::site(&call.session().world, request, zone))?, options))
}

fn handle_of(call: &Call, obstruction: &Obstruction) -> Result<Table> {
    let pos = call.vector(obstruction.pos())?;
    let handle = record!(call.lua, id = obstruction.id.0, pos = pos, height = obstruction.height)?;
    handle.set_metatable(Some(call.context.obstruction.clone()))?;
    Ok(handle)
}

fn obstruct(call: &Call) -> Result<MultiValue> {
    let (site, options) = site(call, OBSTRUCTION_KEYS)?;
    let keep = options.flag("keep", false)?;
    let obstruction = call.check(obstructions::obstruct(&mut call.session().world, site))?;
    tie_to_load(call, obstruction.id, keep);
    call.give(handle_of(call, &obstruction)?)
}

fn paint(call: &Call) -> Result<MultiValue> {
    let (site, options) = site(call, PAINT_KEYS)?;
    let cost =
        options.get("cost", |cost| cost.number().map_err(|_| cost.wrong(obstructions::VALID_COSTS)))?;
    let cost = cost.ok_or_else(|| call.error("it needs a `cost`"))?;
    let class = options.get("class", Arg::text)?;
    let keep = options.flag("keep", false)?;
    let paint = call.check(obstructions::paint(&mut call.session(), site, cost, class))?;
    tie_to_load(call, paint.id, keep);
    let handle = record!(call.lua, id = paint.id.0, pos = call.vector(paint.pos())?, cost = cost)?;
    handle.set_metatable(Some(call.context.paint.clone()))?;
    call.give(handle)
}

/// Unless it is to be kept, an obstruction goes when the script that made it is reloaded.
fn tie_to_load(call: &Call, id: ObstructionId, keep: bool) {
    if !keep && let Some(load) = call.context.scheduler.borrow().origin().owner {
        call.context.loads.borrow_mut().built.insert(id, load);
    }
}

fn all(call: &Call) -> Result<MultiValue> {
    let standing = call.session().world.level.obstructions().all();
    call.give(standing.iter().map(|obstruction| handle_of(call, obstruction)).collect::<Result<Vec<_>>>()?)
}

fn may_build(call: &Call) -> Result<MultiValue> {
    let ((site, _), class) = (site(call, OBSTRUCTION_KEYS)?, call.class(1)?);
    let verdict = call.class_nav(class).nav.navcells.may_build(&site);
    let Err(stop) = verdict else { return call.give(true) };
    let reason = stop.obstacle.describe(call.class_nav(class).class());
    call.give((false, reason, call.vector(stop.pos)?))
}

fn bots_of(call: &Call, ids: Vec<BotId>) -> Result<MultiValue> {
    call.give(ids.into_iter().map(|id| call.context.bot_of(id)).collect::<Result<Vec<Value>>>()?)
}

fn in_the_way(call: &Call) -> Result<MultiValue> {
    let (site, _) = site(call, OBSTRUCTION_KEYS)?;
    let ids = call.session().world.in_the_way(&site);
    bots_of(call, ids)
}

fn make_room(call: &Call) -> Result<MultiValue> {
    let (site, _) = site(call, OBSTRUCTION_KEYS)?;
    let ids = call.session().world.in_the_way(&site);
    call.session().world.make_room(&site);
    bots_of(call, ids)
}

fn remove(call: &Call) -> Result<MultiValue> {
    take_down(call, call.arg(0, "self").obstruction_id()?)
}

fn remove_paint(call: &Call) -> Result<MultiValue> {
    let own = call.arg(0, "self");
    let id = own.has_metatable(&call.context.paint).then(|| own.table().ok()?.raw_get("id").ok()).flatten();
    take_down(call, id.map(ObstructionId).ok_or_else(|| own.wrong("a paint (call it with `:`, not `.`)"))?)
}

fn take_down(call: &Call, id: ObstructionId) -> Result<MultiValue> {
    call.context.loads.borrow_mut().built.remove(&id);
    call.give(call.session().world.unobstruct(id).is_some())
}

fn stands(call: &Call) -> Result<MultiValue> {
    let id = call.arg(0, "self").obstruction_id()?;
    call.give(call.session().world.level.obstructions().get(id).is_some())
}

fn distance(call: &Call) -> Result<MultiValue> {
    let (obstruction, pos) = (call.arg(0, "self").obstruction()?, call.arg(1, "pos").position()?);
    call.give(obstruction.footprint.distance_and_normal(pos.truncate()).0)
}
