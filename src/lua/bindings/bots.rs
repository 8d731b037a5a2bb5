//! `bots`, and the methods of a bot.

use mlua::{MultiValue, Result, Table};

use super::tasks;
use crate::app::commands::bots::Relocation;
use crate::app::{commands, report};
use crate::authoring::explain;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::scheduler::{BotSlot, JobInfo, Timer};
use crate::waypoints::Route;

pub const FUNCTIONS: &[Binding] = &[("spawn", spawn), ("all", all), ("get", get), ("pushing", pushing)];
pub const METHODS: &[Binding] = &[
    ("route", route),
    ("explain", explain),
    ("behave", behave),
    ("think", think),
    ("set_team", set_team),
    ("set_weight", set_weight),
    ("give_way", give_way),
    ("warp", warp),
    ("kill", kill),
    ("respawn", respawn),
    ("remove", remove),
];

/// For each option of `bot:think`: its slot, its key, and its minimum and maximum period in seconds.
const THINK_RATES: [(BotSlot, &str, f64, f64); 2] =
    [(BotSlot::QuickThink, "quick", 0.1, 0.2), (BotSlot::SlowThink, "slow", 3.0, 5.0)];
/// Each `think` function first runs within this many seconds.
const MAX_THINK_DELAY: f64 = 1.0;

fn set_weight(call: &Call) -> Result<MultiValue> {
    let weight = call.arg(1, "weight").positive()?;
    call.returns(call.with_bot_mut(|bot| bot.set_weight(weight))?)
}

fn give_way(call: &Call) -> Result<MultiValue> {
    let gives_way = call.arg(1, "on").optional(Arg::boolean)?;
    call.returns(call.with_bot_mut(|bot| bot.gives_way = gives_way)?)
}

fn pushing(call: &Call) -> Result<MultiValue> {
    if let Some(on) = call.arg(0, "on").optional(Arg::boolean)? {
        call.session().world.set_pushing(on);
    }
    call.returns(call.session().world.pushing())
}

fn spawn(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos");
    let zone = pos.zoned_pos()?.zone;
    let keys = Keys { extra: &["body"], except: &["pos"], preset: Some(("pos", pos.value)) };
    let (request, options) = read_request(call, 1, keys)?;
    options.get("body", |body| body.choice(&["box"]))?;
    let spawned = call.check(commands::bots::spawn(&mut call.session(), request, zone))?;
    if spawned.is_new {
        call.context.register_bot(call.lua, spawned.id)?;
    }
    call.returns(call.context.lua_bot(spawned.id)?)
}

fn all(call: &Call) -> Result<MultiValue> {
    let team = call.options(0, &["team"])?.get("team", Arg::text)?;
    let world = &call.session().world;
    call.returns_bots(world.bots().filter(|(_, bot)| team.is_none() || bot.team == team).map(|(id, _)| id))
}

fn get(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    let id = call.session().world.bot_named(&name);
    let Some(id) = id else { return call.returns_nil(format!("no bot is named `{name}`")) };
    call.returns(call.context.lua_bot(id)?)
}

fn set_team(call: &Call) -> Result<MultiValue> {
    let team = call.arg(1, "team").optional(Arg::text)?;
    let id = call.self_bot()?;
    call.session().world.set_team(id, team.clone());
    let fields: Table = call.arg(0, "self").table()?.raw_get(&call.context.fields_key)?;
    call.returns(fields.raw_set("team", team)?)
}

fn route(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    call.session().world.finish_planning(id);
    let followed =
        call.session().world.bot_with_class(id).and_then(|(bot, class_nav)| match bot.flow_plan() {
            Some(field) => {
                let path = field.path_from(bot.zoned_pos(), class_nav.router())?;
                Some((Route::from_path(class_nav.class(), &path), 0))
            }
            None => bot.route().map(|(route, legs_done)| (route.clone(), legs_done)),
        });
    let Some((route, legs_done)) = followed else { return call.returns_nil("it is not following a route") };
    // The points are those that the bot steers for, so that `leg` counts them.
    let table = call.context.lua_route(call.lua, report::Route::new(&route, None, call.context.frame))?;
    table.raw_set("leg", legs_done + 1)?;
    call.returns(table)
}

fn explain(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    let world = &mut call.session().world;
    world.finish_planning(id);
    let found = world.bot_with_class(id);
    call.returns(found.map(|(bot, class_nav)| explain::bot::describe(class_nav, bot)))
}

fn behave(call: &Call) -> Result<MultiValue> {
    let Call { lua, context, .. } = *call;
    let id = call.self_bot()?;
    let Some(action) = call.arg(1, "fn").optional(Arg::function)? else {
        context.set_bot_job(lua, id, BotSlot::Behaviour, None);
        return call.returns(());
    };
    let info = JobInfo { bot: Some(id), traveller: None, ..context.info_for(&action) };
    let task = context.create_task(lua, action, info)?;
    context.set_bot_job(lua, id, BotSlot::Behaviour, Some(task));
    let mut args = call.args.clone();
    args.remove(1);
    context.resume(lua, task, args);
    call.returns(context.lua_handle(lua, task)?)
}

fn think(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    let options = call.options(1, &["quick", "slow"])?;
    // The R2 sequence: multiples of these two numbers spread evenly over a square, whatever the number of bots.
    let [spread, phase] = [0.754_877_666, 0.569_840_291].map(|step: f64| (id.0 as f64 * step).fract());
    for (slot, key, min_period, max_period) in THINK_RATES {
        let timer = options.get(key, Arg::function)?.map(|action| {
            let period = min_period + spread * (max_period - min_period);
            let due = phase * period.min(MAX_THINK_DELAY);
            let info = JobInfo { bot: Some(id), traveller: None, ..call.context.info_for(&action) };
            let timer = Timer { action, period, due, is_background: false, bot: Some(id), last_task: None };
            tasks::start_timer(call, timer, info)
        });
        call.context.set_bot_job(call.lua, id, slot, timer);
    }
    call.returns(())
}

fn warp(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "pos").zoned_pos()?;
    let id = call.self_bot()?;
    call.returns_outcome(commands::bots::relocate(&mut call.session().world, id, pos, Relocation::Warp))
}

fn respawn(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "pos").optional(Arg::zoned_pos)?.unwrap_or(call.with_bot(|bot| bot.home)?);
    let id = call.self_bot()?;
    let outcome = commands::bots::relocate(&mut call.session().world, id, pos, Relocation::Respawn);
    if outcome.is_ok() {
        call.context.end_travel_unless_traversing(call.lua, id);
        call.context.emit(call.lua, "respawned", call.arg(0, "self").value)?;
    }
    call.returns_outcome(outcome)
}

fn kill(call: &Call) -> Result<MultiValue> {
    let reason = call.arg(1, "reason").optional(Arg::text)?.unwrap_or_else(|| "it was killed".into());
    call.returns(call.with_bot_mut(|bot| bot.kill(reason))?)
}

fn remove(call: &Call) -> Result<MultiValue> {
    call.returns(call.context.remove_bot(call.lua, call.self_bot()?)?)
}
