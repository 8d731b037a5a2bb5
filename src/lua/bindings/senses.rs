//! What a bot can tell of itself, of others and of the floor round it.

use mlua::{MultiValue, Result};

use super::body::is_crouch;
use crate::app::commands::checks::MAX_NUMBER;
use crate::app::commands::options::RouteOptions;
use crate::app::commands::queries;
use crate::bots::{Bot, BotId};
use crate::lua::args::{Arg, OptionTable};
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::values::record;
use crate::nav::spot_search::{Spot, SpotQuery};

pub const FUNCTIONS: &[Binding] = &[("near", near), ("positions", positions)];
pub const LEVEL: &[Binding] = &[("noise", noise), ("spots", spots)];
pub const METHODS: &[Binding] = &[
    ("position", |call| call.returns(call.vector(call.with_bot(|bot| bot.body.pos)?)?)),
    ("velocity", |call| call.returns(call.vector(call.with_bot(|bot| bot.body.velocity)?)?)),
    ("facing", |call| call.returns(call.vector(call.with_bot(|bot| bot.facing.extend(0.0))?)?)),
    ("alive", |call| call.returns(call.with_bot(|bot| bot.is_alive())?)),
    ("sees", sees),
    ("nearby", nearby),
];

/// In body widths, how far spots are looked for by default.
const DEFAULT_WITHIN: f64 = 25.0;

/// In radians.
fn field_of_view(options: &OptionTable) -> Result<Option<f64>> {
    let degrees = |fov: &Arg| fov.number_where("from 0 to 360 degrees", |fov| (0.0..=360.0).contains(&fov));
    Ok(options.get("fov", degrees)?.map(f64::to_radians))
}

fn sees(call: &Call) -> Result<MultiValue> {
    let other = call.arg(1, "other");
    let (pos, other_bot) = (other.position()?, other.bot_if_any()?);
    let other_eye = other_bot.and_then(|id| call.session().world.bot(id).map(Bot::eye));
    let options = call.options(2, &["fov", "range"])?;
    let fov = field_of_view(&options)?;
    let range = options.get("range", Arg::non_negative)?;
    call.returns(call.with_bot(|bot| {
        bot.body.pos.distance(pos) <= range.unwrap_or(bot.physics.class.sight)
            && bot.sees(other_eye.unwrap_or_else(|| bot.physics.hull.eye(pos)), fov)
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
            && (!visible || bot.sees(other.eye(), fov))
    };
    let near = world.living_near(bot.body.pos, radius).filter(is_wanted);
    call.returns_bots(near.take(limit.unwrap_or(usize::MAX)).map(|(id, _)| id))
}

fn noise(call: &Call) -> Result<MultiValue> {
    let at = call.arg(0, "pos");
    let pos = at.position()?;
    let options = call.options(1, &["range", "source"])?;
    let range = options.get("range", Arg::length)?.ok_or_else(|| call.error("it needs a `range`"))?;
    let source = options.get("source", |source| Ok(source.clone()))?.or(at.bot_if_any()?.map(|_| at.clone()));
    let maker = source.as_ref().map(Arg::bot_if_any).transpose()?.flatten();
    let mut hearers = call.session().world.hearers(pos, range);
    hearers.retain(|&(id, _)| Some(id) != maker);
    for &(id, distance) in &hearers {
        // An earlier handler may have removed the bot.
        let bot = call.context.lua_bot(id)?;
        if !bot.is_nil() {
            call.context.emit(
                call.lua,
                "heard",
                (bot, call.vector(pos)?, source.as_ref().map(|it| it.value.clone()), distance),
            )?;
        }
    }
    hearers.retain(|&(id, _)| call.session().world.bot(id).is_some());
    call.returns_bots(hearers.into_iter().map(|(id, _)| id))
}

/// `scripts/runtime/tactics.lua` applies the option `score`.
fn spots(call: &Call) -> Result<MultiValue> {
    let from = call.arg(0, "from");
    let extra = &["within", "hidden_from", "sees", "away_from", "stance", "spacing", "score", "limit"];
    let except = &["via", "within", "beyond", "nearest", "ends", "cut", "unseen", "moves"];
    let (mut shared, options): (RouteOptions, _) =
        read_request(call, 1, Keys { extra, except, preset: None })?;
    let class = options.class_for(&from)?;
    let (start, bot) = (from.point(class)?.pos, from.bot_if_any()?);
    let own =
        bot.and_then(|id| call.session().world.bot(id).map(|bot| (bot.team.clone(), bot.gait.crouches())));
    let (own_team, is_crouched) = own.unwrap_or_default();
    let eyes =
        |name| options.get(name, |list| list.list(|item| item.eye(class))).map(Option::unwrap_or_default);
    let size = call.class_nav(class).class().size();
    let query = SpotQuery {
        within: options
            .get("within", Arg::non_negative)?
            .map_or(DEFAULT_WITHIN * size, |within| within.min(MAX_NUMBER)),
        spacing: options.get("spacing", Arg::positive)?,
        hidden_from: eyes("hidden_from")?,
        sees: eyes("sees")?,
        crouches: options.get("stance", |stance| is_crouch(stance, class))?.unwrap_or(is_crouched),
        away_from: options.get("away_from", |list| list.list(Arg::position))?.unwrap_or_default(),
    };
    shared.team = shared.team.or(own_team);
    shared.warn_of_idle(&mut call.session(), class);
    let is_scored = options.get("score", Arg::function)?.is_some();
    let limit = options.get("limit", Arg::count)?.filter(|_| !is_scored).unwrap_or(usize::MAX);
    let found = call.check(queries::spots(&call.session().world, class, &shared, start, &query, limit))?;
    call.returns_list(found.into_iter().map(|(Spot { pos, distance, escape }, cost)| {
        let (threat_distance, dead_end) = escape.map(|it| (it.threat_distance, it.is_dead_end)).unzip();
        record!(
            call.lua,
            pos = call.vector(pos)?,
            distance,
            cost,
            score = -distance,
            threat_distance,
            dead_end
        )
    }))
}
