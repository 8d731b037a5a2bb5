//! What a bot can tell of itself and of others.

use mlua::{MultiValue, Result};

use super::Binding;
use crate::bots::{Bot, BotId};
use crate::lua::arg::Arg;
use crate::lua::call::{Call, Options};

pub const FUNCTIONS: &[Binding] = &[("near", near), ("positions", positions)];
pub const METHODS: &[Binding] = &[
    ("position", |call| call.give(call.vector(call.look_at_bot(|bot| bot.body.pos)?)?)),
    ("velocity", |call| call.give(call.vector(call.look_at_bot(|bot| bot.body.velocity)?)?)),
    ("facing", |call| call.give(call.vector(call.look_at_bot(|bot| bot.facing.extend(0.0))?)?)),
    ("alive", |call| call.give(call.look_at_bot(|bot| bot.is_alive())?)),
    ("sees", sees),
    ("nearby", nearby),
];

/// In radians.
fn field_of_view(options: &Options) -> Result<Option<f64>> {
    options.get("fov", |fov| {
        fov.amount()
            .ok()
            .filter(|&degrees| degrees <= 360.0)
            .map(f64::to_radians)
            .ok_or_else(|| fov.wrong("from 0 to 360 degrees"))
    })
}

fn sees(call: &Call) -> Result<MultiValue> {
    let (pos, options) = (call.arg(1, "other").position()?, call.options(2, &["fov", "range"])?);
    let (fov, range) = (field_of_view(&options)?, options.get("range", Arg::amount)?);
    call.give(call.look_at_bot(|bot| {
        bot.body.pos.distance(pos) <= range.unwrap_or(bot.physics.class.sight) && bot.sees(pos, fov)
    })?)
}

fn list<'a>(
    call: &Call,
    bots: impl Iterator<Item = (BotId, &'a Bot)>,
    limit: Option<usize>,
) -> Result<MultiValue> {
    call.give(
        bots.take(limit.unwrap_or(usize::MAX))
            .map(|(id, _)| call.context.bot_of(id))
            .collect::<Result<Vec<_>>>()?,
    )
}

fn positions(call: &Call) -> Result<MultiValue> {
    let ids = call.arg(0, "group").optional(|group| group.list(Arg::bot))?;
    let (world, outward) = (&call.session().world, |bot: &Bot| call.context.frame.to_external(bot.body.pos));
    let all: Vec<_> = match ids {
        Some(ids) => ids.into_iter().filter_map(|id| world.bot(id)).map(outward).collect(),
        None => world.bots().map(|(_, bot)| outward(bot)).collect(),
    };
    let [xs, ys, zs] = [0, 1, 2].map(|axis| call.lua.create_sequence_from(all.iter().map(|pos| pos[axis])));
    call.give((xs?, ys?, zs?))
}

fn near(call: &Call) -> Result<MultiValue> {
    let (pos, radius) = (call.arg(0, "pos").position()?, call.arg(1, "radius").amount()?);
    let options = call.options(2, &["team", "limit"])?;
    let (team, limit) = (options.get("team", Arg::text)?, options.get("limit", Arg::count)?);
    let world = &call.session().world;
    list(call, world.living_near(pos, radius).filter(|(_, bot)| team.is_none() || bot.team == team), limit)
}

fn nearby(call: &Call) -> Result<MultiValue> {
    let (own, radius) = (call.arg(0, "self").bot()?, call.arg(1, "radius").amount()?);
    let options = call.options(2, &["team", "enemies", "visible", "fov", "limit"])?;
    let (team, enemies) = (options.get("team", Arg::text)?, options.get("enemies", Arg::boolean)?);
    let (fov, limit) = (field_of_view(&options)?, options.get("limit", Arg::count)?);
    let visible = options.flag("visible", fov.is_some())?;
    let world = &call.session().world;
    let Some(bot) = world.bot(own) else { return call.done() };
    let wanted = |&(id, other): &(BotId, &Bot)| {
        id != own
            && (team.is_none() || other.team == team)
            && enemies.is_none_or(|enemies| enemies == bot.is_enemy_of(other))
            && (!visible || bot.sees(other.body.pos, fov))
    };
    list(call, world.living_near(bot.body.pos, radius).filter(wanted), limit)
}
