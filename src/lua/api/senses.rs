//! What a bot can tell of itself and of others.

use mlua::{MultiValue, Result};

use super::Binding;
use crate::bots::{Bot, BotId};

use crate::lua::call::{Arg, Call, Options};

pub const FUNCTIONS: &[Binding] = &[("near", near)];
pub const METHODS: &[Binding] = &[
    ("position", |call| call.give(call.vector(call.with_bot(|bot| bot.body.pos)?)?)),
    ("velocity", |call| call.give(call.vector(call.with_bot(|bot| bot.body.velocity)?)?)),
    ("facing", |call| call.give(call.vector(call.with_bot(|bot| bot.facing.extend(0.0))?)?)),
    ("alive", |call| call.give(call.with_bot(|bot| bot.is_alive())?)),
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
    call.give(call.with_bot(|bot| {
        bot.body.pos.distance(pos) <= range.unwrap_or(bot.physics.class.sight) && bot.sees(pos, fov)
    })?)
}

fn list(call: &Call, ids: Vec<BotId>) -> Result<MultiValue> {
    call.give(ids.into_iter().map(|id| call.context.bot_of(id)).collect::<Result<Vec<_>>>()?)
}

fn near(call: &Call) -> Result<MultiValue> {
    let team = call.options(2, &["team"])?.get("team", Arg::text)?;
    let (pos, radius) = (call.arg(0, "pos").position()?, call.arg(1, "radius").amount()?);
    let ids = call.session().world.living_near(pos, radius, |_, bot| team.is_none() || bot.team == team);
    list(call, ids)
}

fn nearby(call: &Call) -> Result<MultiValue> {
    let (own, radius) = (call.arg(0, "self").bot()?, call.arg(1, "radius").amount()?);
    let options = call.options(2, &["team", "enemies", "visible", "fov"])?;
    let (team, enemies, fov) =
        (options.get("team", Arg::text)?, options.get("enemies", Arg::boolean)?, field_of_view(&options)?);
    let visible = options.flag("visible", fov.is_some())?;
    let session = call.session();
    let near = |bot: &Bot| {
        session.world.living_near(bot.body.pos, radius, |id, other| {
            id != own
                && (team.is_none() || other.team == team)
                && enemies.is_none_or(|enemies| enemies == bot.is_enemy_of(other))
                && (!visible || bot.sees(other.body.pos, fov))
        })
    };
    list(call, session.world.bot(own).map(near).unwrap_or_default())
}
