//! `grid`: putting up buildings and fences, painting the ground, and the methods of what that gives.

use std::sync::Arc;

use mlua::{MultiValue, Result, Table, Value};

use super::Binding;
use crate::bots::BotId;
use crate::geometry::{Footprint, Vec2};
use crate::level::{Obstruction, ObstructionId, Obstructions, Paint};
use crate::lua::arg::Arg;
use crate::lua::call::Call;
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

const KEYS: [&str; 8] = ["pos", "width", "depth", "angle", "radius", "height", "blocks_sight", "keep"];
const PAINT_KEYS: [&str; 8] = ["pos", "width", "depth", "angle", "radius", "cost", "class", "keep"];
const COSTS: std::ops::RangeInclusive<f64> = 0.001..=1e6;

/// The obstruction that the first argument describes, and whether it is to outlive a reload.
fn site(call: &Call) -> Result<(Obstruction, bool)> {
    site_with(call, &KEYS)
}

fn site_with(call: &Call, keys: &[&'static str]) -> Result<(Obstruction, bool)> {
    call.arg(0, "site").table()?;
    let site = call.options(0, keys)?;
    let at = site.get("pos", Arg::located)?.ok_or_else(|| call.error("the site needs a `pos`"))?;
    let size = |name| site.get(name, Arg::length);
    let (centre, angle) = (at.pos.truncate(), site.get("angle", Arg::finite)?.unwrap_or(0.0));
    let footprint = match (size("width")?, size("depth")?, size("radius")?) {
        (Some(width), Some(depth), None) => {
            Footprint::rectangle(centre, Vec2::new(width, depth), angle.to_radians())
        }
        (None, None, Some(radius)) => Footprint::circle(centre, radius),
        _ => return Err(call.error("the site needs either a `width` and a `depth`, or a `radius`")),
    };
    let (height, blocks_sight) = (size("height")?, site.flag("blocks_sight", false)?);
    let mut obstruction = call.session().world.site(footprint, at.pos.z, height);
    obstruction.blocks_sight = blocks_sight;
    obstruction.zone = at.zone.filter(|_| call.session().world.level.room.is_some());
    Ok((obstruction, site.flag("keep", false)?))
}

fn handle_of(call: &Call, obstruction: &Obstruction) -> Result<Table> {
    let pos = call.vector(obstruction.pos())?;
    let handle = record!(call.lua, id = obstruction.id.0, pos = pos, height = obstruction.height)?;
    handle.set_metatable(Some(call.context.obstruction.clone()))?;
    Ok(handle)
}

fn obstruct(call: &Call) -> Result<MultiValue> {
    let (obstruction, keep) = site(call)?;
    let handle = handle_of(call, &obstruction)?;
    put_up(call, obstruction, keep)?;
    call.give(handle)
}

fn paint(call: &Call) -> Result<MultiValue> {
    let ((mut painted, keep), options) = (site_with(call, &PAINT_KEYS)?, call.options(0, &PAINT_KEYS)?);
    let read = |cost: &Arg| {
        let wrong = || cost.wrong("from 0.001 to 1e6, where plain ground is 1 (grid.obstruct closes ground)");
        cost.finite().ok().filter(|cost| COSTS.contains(cost)).ok_or_else(wrong)
    };
    let cost = options.get("cost", read)?.ok_or_else(|| call.error("the site needs a `cost`"))?;
    options.class()?;
    painted.paint = Some(Paint { cost: cost as f32, class: options.get("class", Arg::text)? });
    let handle = record!(call.lua, id = painted.id.0, pos = call.vector(painted.pos())?, cost = cost)?;
    handle.set_metatable(Some(call.context.paint.clone()))?;
    put_up(call, painted, keep)?;
    call.give(handle)
}

fn put_up(call: &Call, addition: Obstruction, keep: bool) -> Result<()> {
    let level = call.session().world.level.clone();
    let (count, what) = match addition.paint {
        Some(_) => (level.paints.len(), "paints"),
        None => (level.obstructions().len(), "obstructions"),
    };
    if count >= Obstructions::MOST {
        return Err(call.error(format!("a level holds at most {} {what}", Obstructions::MOST)));
    }
    let owner = call.context.scheduler.borrow().origin().owner;
    call.context.loads.borrow_mut().built.extend(owner.filter(|_| !keep).map(|load| (addition.id, load)));
    call.session().world.obstruct(Arc::new(addition));
    Ok(())
}

fn all(call: &Call) -> Result<MultiValue> {
    let standing = call.session().world.level.obstructions().all();
    call.give(standing.iter().map(|obstruction| handle_of(call, obstruction)).collect::<Result<Vec<_>>>()?)
}

fn may_build(call: &Call) -> Result<MultiValue> {
    let ((site, _), class) = (site(call)?, call.class(1)?);
    let verdict = call.navigator(class).ground.may_build(&site);
    let Err(stop) = verdict else { return call.give(true) };
    let reason = stop.obstacle.describe(call.navigator(class).class());
    call.give((false, reason, call.vector(stop.pos)?))
}

fn bots_of(call: &Call, ids: Vec<BotId>) -> Result<MultiValue> {
    call.give(ids.into_iter().map(|id| call.context.bot_of(id)).collect::<Result<Vec<Value>>>()?)
}

fn in_the_way(call: &Call) -> Result<MultiValue> {
    let (site, _) = site(call)?;
    let ids = call.session().world.in_the_way(&site);
    bots_of(call, ids)
}

fn make_room(call: &Call) -> Result<MultiValue> {
    let (site, _) = site(call)?;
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
    call.give(obstruction.footprint.edge_from(pos.truncate()).0)
}
