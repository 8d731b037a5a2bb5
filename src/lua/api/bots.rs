//! `bots`, and the methods of a bot.

use mlua::{Function, MultiValue, Result};

use super::{Binding, tasks};
use crate::app::{commands, report};
use crate::authoring::explain;
use crate::body::StandError;
use crate::bots::{Bot, BotId};
use crate::geometry::Vec3;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::request::{Keys, read_request};
use crate::lua::scheduler::{Duty, Origin, Timer};
use crate::nav::grid::ZonedPos;
use crate::waypoints::Route;

pub const FUNCTIONS: &[Binding] = &[("spawn", spawn), ("all", all), ("get", get), ("pushing", pushing)];
pub const METHODS: &[Binding] = &[
    ("face", face),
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

/// Each rate of thought: its key, and its shortest and longest interval in seconds.
const THOUGHTS: [(Duty, &str, f64, f64); 2] =
    [(Duty::QuickThought, "quick", 0.1, 0.2), (Duty::SlowThought, "slow", 3.0, 5.0)];
/// Every bot has had its first thought within this many seconds.
const FIRST_THOUGHT: f64 = 1.0;

fn own_id(call: &Call) -> Result<BotId> {
    call.arg(0, "self").bot()
}

fn set_weight(call: &Call) -> Result<MultiValue> {
    let weight = call.arg(1, "weight").positive()?;
    call.give(call.with_bot(|bot| bot.set_weight(weight))?)
}

fn give_way(call: &Call) -> Result<MultiValue> {
    let gives_way = call.arg(1, "on").boolean()?;
    call.give(call.with_bot(|bot| bot.gives_way = gives_way)?)
}

fn pushing(call: &Call) -> Result<MultiValue> {
    call.arg(0, "on").optional(Arg::boolean)?.inspect(|&on| call.session().world.set_pushing(on));
    call.give(call.session().world.pushing())
}

fn spawn(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(0, "pos");
    let zone = pos.located()?.zone;
    let (new, options) =
        read_request(call, 1, Keys { extra: &["body"], except: &["pos"], preset: Some(("pos", pos.value)) })?;
    options.get("body", |body| body.choice(&["box"]))?;
    let spawned = call.check(commands::bots::spawn(&mut call.session(), new, zone))?;
    if spawned.is_new {
        call.give(call.context.register_bot(call.lua, spawned.id)?)
    } else {
        call.give(call.context.bot_of(spawned.id)?)
    }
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
    let known = call.session().world.bot_named(&name);
    known.map_or_else(
        || call.none(format!("no bot is named `{name}`")),
        |id| call.give(call.context.bot_of(id)?),
    )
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
    let id = own_id(call)?;
    let followed =
        call.session().world.bot_mut_with_class(id).and_then(|(bot, class_nav)| match bot.marching() {
            Some(marching) => {
                let path = marching.path_from(bot.zoned_pos(), &class_nav.nav)?;
                Some((Route::from_path(class_nav.class(), &path), 0))
            }
            None => bot.route().map(|(route, done)| (route.clone(), done)),
        });
    let Some((route, done)) = followed else { return call.none("it is not following a route") };
    let table = call.context.route_of(call.lua, report::Route::new(&route, call.context.frame))?;
    table.raw_set("leg", done + 1)?;
    call.give(table)
}

fn explain(call: &Call) -> Result<MultiValue> {
    let id = own_id(call)?;
    let text = call
        .session()
        .world
        .bot_mut_with_class(id)
        .map(|(bot, class_nav)| explain::bot::describe(class_nav.router(), bot));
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
    ZonedPos { pos, zone }: ZonedPos,
    how: fn(&mut Bot, Vec3) -> std::result::Result<(), StandError>,
) -> Result<Option<String>> {
    let refusal = call.with_bot(|bot| how(bot, pos).err().map(|why| why.message(pos, &bot.physics)))?;
    let id = own_id(call)?;
    call.session().world.update_zone(id, zone.filter(|_| refusal.is_none()));
    Ok(refusal)
}

fn warp(call: &Call) -> Result<MultiValue> {
    put(call, call.arg(1, "pos").located()?, Bot::warp)?.map_or_else(|| call.give(true), |why| call.none(why))
}

fn respawn(call: &Call) -> Result<MultiValue> {
    let pos = call.arg(1, "pos").optional(Arg::located)?;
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
    call.give(call.context.remove_bot(call.lua, own_id(call)?)?)
}
