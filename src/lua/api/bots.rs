//! `bots`, and the methods of a bot.

use mlua::{Function, MultiValue, Result, Value};

use super::routes::route_options;
use super::{Binding, tasks};
use crate::body::NoFooting;
use crate::bots::{Bot, BotId, Goal, Order};
use crate::geometry::Vec3;
use crate::lua::call::{Arg, Call};
use crate::lua::scheduler::{Duty, Origin, Timer, Wait};
use crate::lua::values::record;

pub const FUNCTIONS: &[Binding] = &[("spawn", spawn), ("all", all), ("get", get)];
pub const METHODS: &[Binding] = &[
    ("move_to", move_to),
    ("head_for", head_for),
    ("stop", |call| call.give(call.with_bot(|bot| bot.stop("it was told to stop"))?)),
    ("status", status),
    ("face", face),
    ("route", route),
    ("explain", explain),
    ("behave", behave),
    ("think", think),
    ("set_team", set_team),
    ("warp", warp),
    ("kill", kill),
    ("respawn", respawn),
    ("remove", remove),
];

/// Each rate of thought: its key, and its shortest and longest interval in seconds.
const THOUGHTS: [(Duty, &str, f64, f64); 2] =
    [(Duty::QuickThought, "quick", 0.1, 0.2), (Duty::SlowThought, "slow", 3.0, 5.0)];
/// Every bot has had its first thought within this many seconds.
const FIRST_THOUGHT: f64 = 1.0;

fn own_id(call: &Call) -> Result<BotId> {
    call.arg(0, "self").bot()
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

    let class_index = options.class()?;
    let physics = call.navigator(class_index).physics().clone();
    let name = name.unwrap_or_else(|| format!("#{}", call.session().world.next_bot_id().0));
    let class = physics.class.name.clone();
    let mut bot =
        Bot::new(name.clone(), physics.clone(), pos).map_err(|why| call.error(why.of(pos, &physics)))?;
    bot.set_speed(speed);
    (bot.team, bot.radius) = (team.clone(), radius.unwrap_or(bot.radius));
    let id = call.session().world.spawn(bot, class_index);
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

fn read_order(call: &Call) -> Result<Order> {
    let id = own_id(call)?;
    let class = call.session().world.class_of(id).unwrap_or(0);
    let (goal, options) = (
        call.arg(1, "goal"),
        call.options(2, &["within", "to_goal", "via", "ends", "cut", "avoid", "unseen", "timeout"])?,
    );
    Ok(Order {
        goal: if goal.is_bot() { Goal::Bot(goal.bot()?) } else { Goal::Fixed(goal.end(class)?) },
        within: options.get("within", Arg::amount)?,
        timeout: options.get("timeout", Arg::amount)?,
        to_goal: options.flag("to_goal", true)?,
        needs_waypoints: options.get("via", |via| via.choice(&["waypoints"]))?.is_some(),
        options: route_options(&options)?,
    })
}

/// Gives an order, and returns the wait for its end.
fn command(call: &Call, order: Order) -> Result<Wait> {
    let id = own_id(call)?;
    call.context.loads.borrow_mut().note_order(id);
    let mut session = call.session();
    session.world.class_of(id).inspect(|&class| session.warn_if_no_graph(class));
    Ok(Wait::Order(id, session.world.command(id, order).unwrap_or_default()))
}

fn move_to(call: &Call) -> Result<MultiValue> {
    tasks::block(call, command(call, read_order(call)?)?)
}

fn head_for(call: &Call) -> Result<MultiValue> {
    let order = read_order(call)?;
    if !call.with_bot(|bot| bot.has_done(&order))? {
        command(call, order)?;
    }
    status(call)
}

fn status(call: &Call) -> Result<MultiValue> {
    match call.with_bot(|bot| (bot.status().0.name(), bot.status().1.map(str::to_owned)))? {
        (status, Some(reason)) => call.give((status, reason)),
        (status, None) => call.give(status),
    }
}

fn face(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "pos").position()?;
    call.give(call.with_bot(|bot| bot.facing = (pos - bot.body.pos).truncate().normalize_or(bot.facing))?)
}

fn set_team(call: &Call) -> Result<MultiValue> {
    let team = call.arg(1, "team").optional(Arg::text)?;
    call.with_bot(|bot| bot.team.clone_from(&team))?;
    call.give(call.arg(0, "self").table()?.raw_set("team", team)?)
}

fn route(call: &Call) -> Result<MultiValue> {
    let Some((route, done)) = call.with_bot(|bot| bot.route().map(|(route, done)| (route.clone(), done)))?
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

fn behave(call: &Call) -> Result<MultiValue> {
    let (id, action, context) = (own_id(call)?, call.arg(1, "fn").optional(Arg::function)?, call.context);
    let prepare = |action: Function| {
        context.prepare(call.lua, action.clone(), Origin { bot: Some(id), ..context.origin_of(&action) })
    };
    let task = action.map(prepare).transpose()?;
    context.assign(call.lua, id, Duty::Behaviour, task);
    let Some(task) = task else { return call.done() };
    context.resume(
        call.lua,
        task,
        call.args.iter().take(1).chain(call.args.iter().skip(2)).cloned().collect(),
    );
    call.give(context.handle_of(call.lua, task)?)
}

fn think(call: &Call) -> Result<MultiValue> {
    let (id, options) = (own_id(call)?, call.options(1, &["quick", "slow"])?);
    // Multiples of these two numbers spread evenly over a square, whatever the number of bots.
    let [pace, phase] = [0.754_877_666, 0.569_840_291].map(|step: f64| (id.0 as f64 * step).fract());
    for (duty, key, shortest, longest) in THOUGHTS {
        let timer = options.get(key, Arg::function)?.map(|action| {
            let (period, origin) = (shortest + pace * (longest - shortest), call.context.origin_of(&action));
            let timer = Timer {
                action,
                period,
                due: phase * period.min(FIRST_THOUGHT),
                background: false,
                thinker: Some(id),
                last_turn: None,
            };
            tasks::start_timer(call, timer, Origin { bot: Some(id), ..origin })
        });
        call.context.assign(call.lua, id, duty, timer);
    }
    call.done()
}

fn put(
    call: &Call,
    pos: Vec3,
    how: fn(&mut Bot, Vec3) -> std::result::Result<(), NoFooting>,
) -> Result<Option<String>> {
    let refusal = call.with_bot(|bot| how(bot, pos).err().map(|why| why.of(pos, &bot.physics)))?;
    call.session().world.note_movement();
    Ok(refusal)
}

fn warp(call: &Call) -> Result<MultiValue> {
    put(call, call.arg(1, "pos").position()?, Bot::warp)?
        .map_or_else(|| call.give(true), |why| call.none(why))
}

fn respawn(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "pos").optional(Arg::position)?;
    if let Some(why) = put(call, pos.unwrap_or(call.with_bot(|bot| bot.home)?), Bot::respawn)? {
        return call.none(why);
    }
    call.context.emit(call.lua, "respawned", call.arg(0, "self").value)?;
    call.give(true)
}

fn kill(call: &Call) -> Result<MultiValue> {
    let reason = call.arg(1, "reason").optional(Arg::text)?.unwrap_or_else(|| "it was killed".into());
    call.give(call.with_bot(|bot| bot.kill(reason))?)
}

fn remove(call: &Call) -> Result<MultiValue> {
    let id = own_id(call)?;
    call.session().world.remove(id);
    call.context.bots.raw_set(id.0, Value::Nil)?;
    for duty in [Duty::Behaviour, Duty::QuickThought, Duty::SlowThought] {
        call.context.assign(call.lua, id, duty, None);
    }
    call.done()
}
