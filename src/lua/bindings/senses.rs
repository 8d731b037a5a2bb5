//! What a bot can tell of itself and of others.

use mlua::{MultiValue, Result};

use crate::bots::{Bot, BotId};
use crate::lua::args::{Arg, OptionTable};
use crate::lua::call::{Binding, Call};

pub const FUNCTIONS: &[Binding] = &[("near", near), ("positions", positions)];
pub const METHODS: &[Binding] = &[
    ("position", |call| call.returns(call.vector(call.with_bot(|bot| bot.body.pos)?)?)),
    ("velocity", |call| call.returns(call.vector(call.with_bot(|bot| bot.body.velocity)?)?)),
    ("facing", |call| call.returns(call.vector(call.with_bot(|bot| bot.facing.extend(0.0))?)?)),
    ("alive", |call| call.returns(call.with_bot(|bot| bot.is_alive())?)),
    ("sees", sees),
    ("nearby", nearby),
];

/// In radians.
fn field_of_view(options: &OptionTable) -> Result<Option<f64>> {
    let degrees = |fov: &Arg| fov.number_where("from 0 to 360 degrees", |fov| (0.0..=360.0).contains(&fov));
    Ok(options.get("fov", degrees)?.map(f64::to_radians))
}

fn sees(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "other").position()?;
    let options = call.options(2, &["fov", "range"])?;
    let fov = field_of_view(&options)?;
    let range = options.get("range", Arg::non_negative)?;
    call.returns(call.with_bot(|bot| {
        bot.body.pos.distance(pos) <= range.unwrap_or(bot.physics.class.sight) && bot.sees(pos, fov)
    })?)
}

fn positions(call: &Call) -> Result<MultiValue> {
    let ids = call.arg(0, "group").optional(|group| group.list(Arg::bot))?;
    let world = &call.session().world;
    let external_pos = |bot: &Bot| call.context.frame.to_external(bot.body.pos);
    let all: Vec<_> = match ids {
        Some(ids) => ids.into_iter().filter_map(|id| world.bot(id)).map(external_pos).collect(),
        None => world.bots().map(|(_, bot)| external_pos(bot)).collect(),
    };
    let [xs, ys, zs] = [0, 1, 2].map(|axis| call.lua.create_sequence_from(all.iter().map(|pos| pos[axis])));
    call.returns((xs?, ys?, zs?))
}

fn near(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let radius = call.arg(1, "radius").non_negative()?;
    let options = call.options(2, &["team", "limit"])?;
    let team = options.get("team", Arg::text)?;
    let limit = options.get("limit", Arg::count)?;
    let world = &call.session().world;
    let near = world.living_near(pos, radius).filter(|(_, bot)| team.is_none() || bot.team == team);
    call.returns_bots(near.take(limit.unwrap_or(usize::MAX)).map(|(id, _)| id))
}

fn nearby(call: &Call) -> Result<MultiValue> {
    let self_id = call.self_bot()?;
    let radius = call.arg(1, "radius").non_negative()?;
    let options = call.options(2, &["team", "enemies", "visible", "fov", "limit"])?;
    let team = options.get("team", Arg::text)?;
    let enemies = options.get("enemies", Arg::boolean)?;
    let fov = field_of_view(&options)?;
    let limit = options.get("limit", Arg::count)?;
    let visible = options.flag("visible", fov.is_some())?;
    let world = &call.session().world;
    let Some(bot) = world.bot(self_id) else { return call.returns(()) };
    let is_wanted = |&(id, other): &(BotId, &Bot)| {
        id != self_id
            && (team.is_none() || other.team == team)
            && enemies.is_none_or(|enemies| enemies == bot.is_enemy_of(other))
            && (!visible || bot.sees(other.body.pos, fov))
    };
    let near = world.living_near(bot.body.pos, radius).filter(is_wanted);
    call.returns_bots(near.take(limit.unwrap_or(usize::MAX)).map(|(id, _)| id))
}
