//! `sim`: the clock, the run, and what is going on in it.

use mlua::{MultiValue, Result, Table};

use super::{Binding, tasks};
use crate::geometry::amount;
use crate::lua::call::{Arg, Call};
use crate::lua::profile::Profile;
use crate::lua::scheduler::{JobId, Kind, Wait};
use crate::lua::values::record;
use crate::lua::{Pace, errors};

pub const FUNCTIONS: &[Binding] = &[
    ("time", |call| call.give(call.session().world.time())),
    ("quit", quit),
    ("settings", settings),
    ("pause", |call| set_pace(call, |pace| Pace { paused: true, run_until: 0, ..pace })),
    ("resume", |call| set_pace(call, |pace| Pace { paused: false, ..pace })),
    ("step", step),
    ("speed", speed),
    ("tasks", list_tasks),
    ("profile", profile),
];

fn quit(call: &Call) -> Result<MultiValue> {
    call.context.quitting.set(true);
    call.done()
}

fn settings(call: &Call) -> Result<MultiValue> {
    let config = call.session().config.clone();
    let recorder = record!(call.lua, rule = config.recorder.rule.name(), spacing = config.recorder.spacing)?;
    call.give(record!(call.lua, tick = 1.0 / config.sim.tick_rate, recorder = recorder)?)
}

fn set_pace(call: &Call, change: impl FnOnce(Pace) -> Pace) -> Result<MultiValue> {
    call.context.pace.update(change);
    call.done()
}

fn step(call: &Call) -> Result<MultiValue> {
    let ticks = call.arg(0, "ticks").optional(Arg::count)?.unwrap_or(1) as u64;
    let run_until = call.session().world.ticks() + ticks;
    set_pace(call, |pace| Pace { paused: true, run_until, ..pace })?;
    tasks::block(call, Wait::Tick(run_until))
}

fn speed(call: &Call) -> Result<MultiValue> {
    let factor = call.arg(0, "factor").optional(Arg::positive)?;
    set_pace(call, |pace| Pace { speed: factor.map_or(pace.speed, |factor| factor.max(0.001)), ..pace })?;
    call.give(call.context.pace.get().speed)
}

fn job_of(call: &Call, id: JobId) -> Result<Option<Table>> {
    let scheduler = call.context.scheduler.borrow();
    let Some(job) = scheduler.get(id) else { return Ok(None) };
    let session = call.session();
    let (world, name) = (&session.world, |bot| Some(session.world.bot(bot)?.name.clone()));
    let (kind, waits, thread) = match (&job.kind, job.wait) {
        (Kind::Handler { event, .. }, _) => ("handler", format!("for \"{event}\""), None),
        (Kind::Timer(timer), _) => ("timer", format!("every {} s", amount(timer.period)), None),
        (Kind::Task(thread), wait) => {
            let waits = match wait {
                None => "no: it is running".into(),
                Some(Wait::Ready) => "for the end of the tick".into(),
                Some(Wait::Tick(tick)) => {
                    format!("{} s more", amount(world.seconds_in(tick.saturating_sub(world.ticks()))))
                }
                Some(Wait::Order(bot, _)) => format!("for {} to arrive", name(bot).unwrap_or_default()),
                Some(Wait::End(other)) => format!("for the end of {}", other.0),
            };
            ("task", waits, Some(thread.clone()))
        }
    };
    let (site, bot) = (job.origin.site.clone(), job.origin.bot.and_then(name));
    drop((scheduler, session));
    let traceback = thread.map(|thread| call.context.traceback(&thread)).unwrap_or_default();
    let at = errors::innermost_place(&traceback).unwrap_or(&site);
    record!(call.lua, id = id.0, kind = kind, bot = bot, at = at, waits = waits).map(Some)
}

fn list_tasks(call: &Call) -> Result<MultiValue> {
    let ids = call.context.scheduler.borrow().ids(|_| true);
    let others = ids.into_iter().filter(|&id| Some(id) != call.context.entry.get());
    call.give(others.filter_map(|id| job_of(call, id).transpose()).collect::<Result<Vec<_>>>()?)
}

fn profile(call: &Call) -> Result<MultiValue> {
    let (reset, now) = (call.options(0, &["reset"])?.flag("reset", false)?, call.session().world.time());
    let (rows, simulated) = (call.context.profile.borrow().rows(), now - call.context.profile.borrow().since);
    if reset {
        call.context.profile.replace(Profile::since(now));
    }
    let rows = rows.into_iter().map(|(at, usage)| {
        let [total, worst] = [usage.total, usage.worst].map(|time| time.as_secs_f64() * 1e3);
        let percent = if simulated > 0.0 { total / simulated / 10.0 } else { 0.0 };
        record!(call.lua, at = at, turns = usage.turns, total_ms = total, worst_ms = worst, percent = percent)
    });
    call.give(rows.collect::<Result<Vec<_>>>()?)
}
