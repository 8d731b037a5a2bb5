//! `navmesh`: routes over the navmesh, and its quick questions about the floor.

use mlua::{MultiValue, Result};

use super::routes::{find_route, return_explanation, return_route};
use crate::app::commands::options::RouteOptions;
use crate::app::commands::{checks, queries};
use crate::bots::Via;
use crate::geometry::Vec3;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::request::Keys;

pub const FUNCTIONS: &[Binding] = &[
    ("path", path),
    ("explain", explain),
    ("reaches", reaches),
    ("floor", floor),
    ("can_walk", can_walk),
    ("nearest_wall", nearest_wall),
    ("island", island),
];

const NOT_FOR_NAVMESH: &[&str] = &["via", "moves", "ends", "cut", "unseen"];

fn by_navmesh(options: &mut RouteOptions) {
    options.via = Some(Via::Navmesh);
}

fn path(call: &Call) -> Result<MultiValue> {
    return_route(call, &find_route(call, Keys { except: NOT_FOR_NAVMESH, ..Keys::default() }, by_navmesh)?.0)
}

fn explain(call: &Call) -> Result<MultiValue> {
    let keys = Keys { extra: &["through"], except: NOT_FOR_NAVMESH, preset: None };
    return_explanation(call, find_route(call, keys, by_navmesh)?)
}

fn reaches(call: &Call) -> Result<MultiValue> {
    let from = call.arg(0, "from").position()?;
    let to = call.arg(1, "to").position()?;
    let options = call.options(2, &["class", "team"])?;
    let (class, team) = (options.class()?, options.get("team", Arg::text)?);
    call.check(checks::navmesh(&call.class_nav(class).nav))?;
    let outcome = queries::reaches(&call.session().world, class, [from, to], team.as_deref());
    match outcome {
        Ok(()) => call.returns(true),
        Err(error) => call.returns((false, error.describe(call.class_nav(class).physics()))),
    }
}

fn no_floor(call: &Call, pos: Vec3) -> String {
    format!("the navmesh has no floor under {}", call.context.frame.format_position(pos))
}

fn floor(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let class = call.class(1)?;
    let found = call.class_nav(class).nav.mesh.tiles().floor_under(pos);
    found.map_or_else(|| call.returns_nil(no_floor(call, pos)), |floor| call.returns(call.vector(floor.pos)?))
}

fn can_walk(call: &Call) -> Result<MultiValue> {
    let from = call.arg(0, "from").position()?;
    let to = call.arg(1, "to").position()?;
    let class = call.class(2)?;
    let Some((end, has_arrived)) = call.class_nav(class).nav.mesh.raycast(from, to) else {
        return call.returns((false, no_floor(call, from), call.vector(from)?));
    };
    if has_arrived {
        call.returns(true)
    } else {
        call.returns((false, "the floor does not lead straight there", call.vector(end)?))
    }
}

fn nearest_wall(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let options = call.options(1, &["class", "range"])?;
    let range = options.max_distance("range")?;
    let class = options.class()?;
    let class_nav = call.class_nav(class);
    let tiles = class_nav.nav.mesh.tiles();
    let Some(floor) = tiles.floor_under(pos) else { return call.returns_nil(no_floor(call, pos)) };
    match tiles.nearest_wall(floor, if range.is_finite() { range } else { class_nav.class().sight }) {
        Some(wall) => call.returns((call.vector(wall)?, wall.truncate().distance(floor.pos.truncate()))),
        None => call.returns_nil("no wall or edge is in range"),
    }
}

fn island(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let class = call.class(1)?;
    let mesh = &call.class_nav(class).nav.mesh;
    let islands = call.check(mesh.islands().map_err(Into::into))?;
    let island = mesh.tiles().floor_under(pos).and_then(|floor| islands.of(floor.polygon));
    island.map_or_else(|| call.returns_nil(no_floor(call, pos)), |island| call.returns(island + 1))
}
