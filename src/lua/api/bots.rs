//! `bots`, and the methods of a bot.

use mlua::{MultiValue, Result, Value};

use super::routes::route_options;
use super::{Binding, tasks};
use crate::body::NoFooting;
use crate::bots::{Bot, BotId, Goal, Order};
use crate::geometry::Vec3;
use crate::lua::call::{Arg, Call};
use crate::lua::scheduler::Wait;
use crate::lua::values::record;

pub const FUNCTIONS: &[Binding] = &[("spawn", spawn), ("all", all), ("get", get)];
pub const METHODS: &[Binding] = &[
    ("move_to", move_to),
    ("head_for", head_for),
    ("stop", |call| call.give(with_bot(call, |bot| bot.stop("it was told to stop"))?)),
    ("status", status),
    ("position", |call| call.give(call.vector(with_bot(call, |bot| bot.body.pos)?)?)),
    ("velocity", |call| call.give(call.vector(with_bot(call, |bot| bot.body.velocity)?)?)),
    ("facing", |call| call.give(call.vector(with_bot(call, |bot| bot.facing.extend(0.0))?)?)),
    ("sees", sees),
    ("route", route),
    ("explain", explain),
    ("behave", behave),
    ("warp", warp),
    ("kill", kill),
    ("respawn", respawn),
    ("remove", remove),
];

fn own_id(call: &Call) -> Result<BotId> {
    call.arg(0, "self").bot()
}

fn with_bot<T>(call: &Call, action: impl FnOnce(&mut Bot) -> T) -> Result<T> {
    let id = own_id(call)?;
    call.session().world.bot_mut(id).map(action).ok_or_else(|| call.error("the bot has been removed"))
}

fn find(call: &Call, name: &str) -> Option<BotId> {
    call.session().world.bots().find(|(_, bot)| bot.name == name).map(|(id, _)| id)
}

fn spawn(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let options = call.options(1, &["name", "team", "class", "body", "speed", "radius"])?;
    let (name, team) = (options.get("name", Arg::text)?, options.get("team", Arg::text)?);
    let (speed, radius) = (options.get("speed", Arg::positive)?, options.get("radius", Arg::amount)?);
    options.get("body", |body| body.choice(&["box"]))?;
    if let Some(known) = name.as_deref().and_then(|name| find(call, name)) {
        return call.give(call.context.bot_of(known)?);
    }

    let mut physics = call.navigator(options.class()?).physics().clone();
    physics.class.speed = speed.unwrap_or(physics.class.speed);
    let name = name.unwrap_or_else(|| format!("#{}", call.session().world.next_bot_id().0));
    let class = physics.class.name.clone();
    let mut bot =
        Bot::new(name.clone(), physics.clone(), pos).map_err(|why| call.error(why.of(pos, &physics)))?;
    (bot.team, bot.radius) = (team.clone(), radius.unwrap_or(bot.radius));
    let id = call.session().world.spawn(bot);
    let table = record!(
        call.lua,
        id = id.0,
        name = name,
        team = team,
        class = class,
        memory = call.lua.create_table()?
    )?;
    table.set_metatable(Some(call.context.bot.clone()))?;
    call.context.bots.raw_set(id.0, &table)?;
    call.give(table)
}

fn all(call: &Call) -> Result<MultiValue> {
    let team = call.options(0, &["team"])?.get("team", Arg::text)?;
    let ids: Vec<_> = call
        .session()
        .world
        .bots()
        .filter(|(_, bot)| team.is_none() || bot.team == team)
        .map(|(id, _)| id)
        .collect();
    call.give(ids.into_iter().map(|id| call.context.bot_of(id)).collect::<Result<Vec<_>>>()?)
}

fn get(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    find(call, &name).map_or_else(
        || call.none(format!("no bot is named `{name}`")),
        |id| call.give(call.context.bot_of(id)?),
    )
}

/// Gives the order, and returns the wait for its end.
fn command(call: &Call) -> Result<Wait> {
    let (id, class) = (own_id(call)?, with_bot(call, |bot| bot.physics.class.name.clone())?);
    let class = call.session().world.class_index(&class).unwrap_or(0);
    let (goal, options) = (
        call.arg(1, "goal"),
        call.options(2, &["within", "to_goal", "via", "ends", "cut", "avoid", "unseen"])?,
    );
    let order = Order {
        goal: if goal.is_bot() { Goal::Bot(goal.bot()?) } else { Goal::Fixed(goal.end(class)?) },
        within: options.get("within", Arg::amount)?,
        to_goal: options.flag("to_goal", true)?,
        needs_waypoints: options.get("via", |via| via.choice(&["waypoints"]))?.is_some(),
        options: route_options(&options)?,
    };
    let mut session = call.session();
    session.warn_if_no_graph(class);
    Ok(Wait::Order(id, session.world.command(id, order).unwrap_or_default()))
}

fn move_to(call: &Call) -> Result<MultiValue> {
    tasks::block(call, command(call)?)
}

fn head_for(call: &Call) -> Result<MultiValue> {
    command(call)?;
    status(call)
}

fn status(call: &Call) -> Result<MultiValue> {
    match with_bot(call, |bot| (bot.status().0.name(), bot.status().1.map(str::to_owned)))? {
        (status, Some(reason)) => call.give((status, reason)),
        (status, None) => call.give(status),
    }
}

fn sees(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "other").position()?;
    call.give(with_bot(call, |bot| {
        bot.body.pos.distance(pos) <= bot.physics.class.sight && bot.physics.sees(bot.body.pos, pos)
    })?)
}

fn route(call: &Call) -> Result<MultiValue> {
    let Some((route, done)) = with_bot(call, |bot| bot.route().map(|(route, done)| (route.clone(), done)))?
    else {
        return call.none("it is not following a route");
    };
    let table = call.context.route_of(call.lua, &route)?;
    table.raw_set("leg", done + 1)?;
    call.give(table)
}

fn explain(call: &Call) -> Result<MultiValue> {
    let id = own_id(call)?;
    let text = call.session().world.with_navigator(id).map(|(bot, navigator)| bot.explain(navigator));
    call.give(text)
}

fn end_behaviour(call: &Call, id: BotId) {
    let last = call.context.scheduler.borrow_mut().behaviours.remove(&id);
    last.inspect(|&task| _ = call.context.cancel(task));
}

fn behave(call: &Call) -> Result<MultiValue> {
    let (id, action) = (own_id(call)?, call.arg(1, "fn").optional(Arg::function)?);
    end_behaviour(call, id);
    let Some(action) = action else { return call.give(()) };
    let task = call.context.prepare(call.lua, action)?;
    call.context.scheduler.borrow_mut().behaviours.insert(id, task);
    call.context.resume(task, call.args.iter().take(1).chain(call.args.iter().skip(2)).cloned().collect());
    call.give(call.context.handle_of(call.lua, task)?)
}

fn put(
    call: &Call,
    pos: Vec3,
    how: fn(&mut Bot, Vec3) -> std::result::Result<(), NoFooting>,
) -> Result<MultiValue> {
    let outcome = with_bot(call, |bot| how(bot, pos).map_err(|why| why.of(pos, &bot.physics)))?;
    outcome.map_or_else(|why| call.none(why), |()| call.give(true))
}

fn warp(call: &Call) -> Result<MultiValue> {
    put(call, call.arg(1, "pos").position()?, Bot::warp)
}

fn respawn(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "pos").optional(Arg::position)?;
    put(call, pos.unwrap_or(with_bot(call, |bot| bot.home)?), Bot::respawn)
}

fn kill(call: &Call) -> Result<MultiValue> {
    let reason = call.arg(1, "reason").optional(Arg::text)?.unwrap_or_else(|| "it was killed".into());
    call.give(with_bot(call, |bot| bot.kill(reason))?)
}

fn remove(call: &Call) -> Result<MultiValue> {
    let id = own_id(call)?;
    end_behaviour(call, id);
    call.session().world.remove(id);
    call.give(call.context.bots.raw_set(id.0, Value::Nil)?)
}
