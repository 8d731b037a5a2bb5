//! `level`: places, sight and floors.

use mlua::{MultiValue, Result, Table};

use crate::app::commands::queries;
use crate::formats::suggestion;
use crate::geometry::{Aabb, Vec3};
use crate::level::Place;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::values::{from_json, record};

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

fn lua_place(call: &Call, place: &Place, class: usize) -> Result<Table> {
    let pos = call.class_nav(class).physics().snap_to_floor(place.pos).unwrap_or(place.pos);
    let props = from_json(call.lua, &place.props.clone().into())?;
    record!(
        call.lua,
        name = place.name.as_str(),
        kind = place.kind.as_str(),
        pos = call.vector(pos)?,
        team = place.team.as_deref(),
        zone = place.zone.map(|zone| call.context.lua_zone(call.lua, class, zone)).transpose()?,
        props
    )
}

fn places(call: &Call) -> Result<MultiValue> {
    let kind = call.arg(0, "kind").optional(Arg::text)?;
    let options = call.options(1, &["class", "team"])?;
    let class = options.class()?;
    let team = options.get("team", Arg::text)?;
    let level = call.session().world.level.clone();
    let is_wanted = |place: &&Place| {
        kind.as_ref().is_none_or(|kind| *kind == place.kind) && (team.is_none() || team == place.team)
    };
    call.returns_list(level.places.iter().filter(is_wanted).map(|place| lua_place(call, place, class)))
}

fn place(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    let class = call.class(1)?;
    let level = call.session().world.level.clone();
    match level.place(&name) {
        Some(place) => call.returns(lua_place(call, place, class)?),
        None => call
            .returns_nil(format!("no place is named `{name}`; {}", suggestion(&name, level.place_names()))),
    }
}

fn sees(call: &Call) -> Result<MultiValue> {
    let class = call.class(2)?;
    let (a, b) = (call.arg(0, "a").eye(class)?, call.arg(1, "b").eye(class)?);
    let physics = call.session().world.live_physics(class);
    call.returns(physics.is_line_clear(a, b))
}

fn ray(call: &Call) -> Result<MultiValue> {
    let from = call.arg(0, "from").position()?;
    let to = call.arg(1, "to").position()?;
    let hit = call.session().world.live_physics(0).raycast(from, to);
    let Some(hit) = hit else { return call.returns_nil("nothing is in the way") };
    call.returns((call.vector(from.lerp(to, hit.fraction))?, call.vector(hit.normal)?))
}

fn can_walk(call: &Call) -> Result<MultiValue> {
    let from = call.arg(0, "from").position()?;
    let to = call.arg(1, "to").position()?;
    let class = call.class(2)?;
    let class_nav = call.class_nav(class);
    let Err(error) = queries::can_walk(&class_nav, from, to) else { return call.returns(true) };
    let (reason, pos) = error.describe(class_nav.physics());
    call.returns((false, reason, call.vector(pos)?))
}

fn floor(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let options = call.options(1, &["class", "secure", "room"])?;
    let class = options.class()?;
    let secure = options.flag("secure", false)?;
    let room = options.get("room", Arg::length)?.or(secure.then_some(0.0));
    let class_nav = call.class_nav(class);
    let physics = class_nav.physics();
    match physics.stand(pos) {
        Ok(feet) => call.returns(call.vector(room.map_or(feet, |room| physics.away_from_walls(feet, room)))?),
        Err(error) => call.returns_nil(error.message(pos, physics)),
    }
}

fn random_point(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    let found = queries::random_point(&mut call.session().world, class);
    match call.check(found.map_err(Into::into))? {
        Some(pos) => call.returns(call.vector(pos)?),
        None => call.returns_nil("the level has no free floor for this class"),
    }
}

fn bounds(call: &Call) -> Result<MultiValue> {
    let Aabb { min, max } = call.session().world.level.external_bounds();
    let vector = |corner: Vec3| call.vector(call.context.frame.to_internal(corner.to_array()));
    call.returns((vector(min)?, vector(max)?))
}

fn class(call: &Call) -> Result<MultiValue> {
    let index = call.class(0)?;
    let class = call.class_nav(index).class().clone();
    call.returns(record!(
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
