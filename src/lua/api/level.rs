//! `level`: places, sight and floors.

use std::rc::Rc;

use mlua::{MultiValue, Result, Table};

use super::Binding;
use crate::body::{Physics, StandError};
use crate::formats::suggestion;
use crate::geometry::{Aabb, Frame, Vec3};
use crate::level::Place;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::values::{from_json, record};
use crate::nav::navcells::FloorId;

pub const FUNCTIONS: &[Binding] = &[
    ("places", places),
    ("place", place),
    ("sees", sees),
    ("ray", ray),
    ("can_walk", can_walk),
    ("floor", floor),
    ("random_point", random_point),
    ("bounds", bounds),
    ("class", class),
];

/// Random points that are tried, for one that no obstruction covers.
const MAX_DRAWS: usize = 10_000;

fn place_of(call: &Call, place: &Place, class: usize) -> Result<Table> {
    let pos = call.class_nav(class).physics().snap_to_floor(place.pos).unwrap_or(place.pos);
    let props = from_json(call.lua, &place.props.clone().into())?;
    record!(
        call.lua,
        name = place.name.as_str(),
        kind = place.kind.as_str(),
        pos = call.vector(pos)?,
        team = place.team.as_deref(),
        zone = place.zone.map(|zone| call.context.zone_of(call.lua, class, zone)).transpose()?,
        props = props
    )
}

fn places(call: &Call) -> Result<MultiValue> {
    let kind = call.arg(0, "kind").optional(Arg::text)?;
    let options = call.options(1, &["class", "team"])?;
    let (class, team) = (options.class()?, options.get("team", Arg::text)?);
    let level = call.session().world.level.clone();
    let wanted = |place: &&Place| {
        kind.as_ref().is_none_or(|kind| *kind == place.kind) && (team.is_none() || team == place.team)
    };
    call.give(
        level
            .places
            .iter()
            .filter(wanted)
            .map(|place| place_of(call, place, class))
            .collect::<Result<Vec<_>>>()?,
    )
}

fn place(call: &Call) -> Result<MultiValue> {
    let (name, class) = (call.arg(0, "name").text()?, call.class(1)?);
    let level = call.session().world.level.clone();
    match level.place(&name) {
        Some(place) => call.give(place_of(call, place, class)?),
        None => call.none(format!("no place is named `{name}`; {}", suggestion(&name, level.place_names()))),
    }
}

fn sees(call: &Call) -> Result<MultiValue> {
    let (a, b, class) = (call.arg(0, "a").position()?, call.arg(1, "b").position()?, call.class(2)?);
    call.give(call.class_nav(class).physics().sees(a, b))
}

fn ray(call: &Call) -> Result<MultiValue> {
    let (from, to) = (call.arg(0, "from").position()?, call.arg(1, "to").position()?);
    let hit = call.session().world.level.collision.raycast(from, to);
    let Some(hit) = hit else { return call.none("nothing is in the way") };
    call.give((call.vector(from.lerp(to, hit.fraction))?, call.vector(hit.normal)?))
}

fn no_footing(call: &Call, class: usize, pos: Vec3, why: StandError) -> String {
    why.message(pos, call.class_nav(class).physics())
}

fn can_walk(call: &Call) -> Result<MultiValue> {
    let (from, to, class) = (call.arg(0, "from").position()?, call.arg(1, "to").position()?, call.class(2)?);
    let [start, end] = [from, to].map(|pos| call.class_nav(class).physics().stand(pos));
    // With no footing at the far end, what stops the body on its way there says more.
    let walked = start.map(|start| call.class_nav(class).nav.navcells.walk_line(start, end.unwrap_or(to)));
    let (reason, pos) = match (walked, end) {
        (Err(why), _) => (no_footing(call, class, from, why), from),
        (Ok(Err(stop)), _) => (stop.obstacle.describe(call.class_nav(class).class()), stop.pos),
        (Ok(Ok(())), Err(why)) => (no_footing(call, class, to, why), to),
        (Ok(Ok(())), Ok(_)) => return call.give(true),
    };
    call.give((false, reason, call.vector(pos)?))
}

fn floor(call: &Call) -> Result<MultiValue> {
    let (pos, options) = (call.arg(0, "pos").position()?, call.options(1, &["class", "secure", "room"])?);
    let (class, secure) = (options.class()?, options.flag("secure", false)?);
    let room = options.get("room", Arg::length)?.or(secure.then_some(0.0));
    let settle = |physics: &Physics| {
        physics.stand(pos).map(|feet| room.map_or(feet, |room| physics.away_from_walls(feet, room)))
    };
    let found = settle(call.class_nav(class).physics());
    match found {
        Ok(feet) => call.give(call.vector(feet)?),
        Err(why) => call.none(no_footing(call, class, pos, why)),
    }
}

fn random_point(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    let region = reachable(call, class);
    let ground = call.class_nav(class).nav.navcells.clone();
    let is_free =
        |pos: &Vec3| ground.physics.level.obstructions().blocking_at(&ground.physics.hull, *pos).is_none();
    let draw = || call.session().world.random.choice(region.iter()).map(|&spot| ground.floors.pos(spot));
    match std::iter::from_fn(draw).take(MAX_DRAWS).find(is_free) {
        Some(pos) => call.give(call.vector(pos)?),
        None => call.none("the level has no free floor for this class"),
    }
}

/// The floor around the spawns; failing those, around the waypoints; failing those, the largest.
fn reachable(call: &Call, class: usize) -> Rc<[FloorId]> {
    let find = || {
        let class_nav = call.class_nav(class);
        let (ground, physics) = (&class_nav.nav.navcells, class_nav.physics());
        let spawns = physics.level.places.iter().filter(|place| place.kind == "spawn");
        let mut seeds: Vec<_> = spawns.filter_map(|spawn| physics.stand(spawn.pos).ok()).collect();
        if seeds.is_empty() {
            seeds.extend(class_nav.graph.waypoints().map(|waypoint| waypoint.pos));
        }
        ground
            .region(&seeds)
            .into_iter()
            .filter(|&spot| ground.floors.floor(spot).is_open || physics.class.width == 0.0)
            .collect()
    };
    call.context.reachable.borrow_mut().entry(class).or_insert_with(find).clone()
}

fn bounds(call: &Call) -> Result<MultiValue> {
    let Aabb { min, max } = call.session().world.level.external_bounds();
    let inward = |corner: Vec3| call.vector(Frame::to_internal(call.context.frame, corner.to_array()));
    call.give((inward(min)?, inward(max)?))
}

fn class(call: &Call) -> Result<MultiValue> {
    let index = call.class(0)?;
    let class = call.class_nav(index).class().clone();
    call.give(record!(
        call.lua,
        name = class.name.as_str(),
        width = class.width,
        height = class.height,
        size = class.size(),
        step = class.step,
        climb = class.max_climb(),
        speed = class.speed,
        sight = class.sight,
        up = call.vector(Vec3::Z)?,
    )?)
}
