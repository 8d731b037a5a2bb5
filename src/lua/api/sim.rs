//! `sim`: the clock, the run, and what is going on in it.

use mlua::{MultiValue, Result, Table};

use super::{Binding, tasks};
use crate::lua::Playback;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::jobs::Activity;
use crate::lua::profile::Profile;
use crate::lua::scheduler::{JobId, Wait};
use crate::lua::values::record;

pub const FUNCTIONS: &[Binding] = &[
    ("time", |call| call.give(call.session().world.time())),
    ("quit", quit),
    ("settings", settings),
    ("pause", |call| set_pace(call, |pace| Playback { paused: true, run_until: 0, ..pace })),
    ("resume", |call| set_pace(call, |pace| Playback { paused: false, ..pace })),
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

fn set_pace(call: &Call, change: impl FnOnce(Playback) -> Playback) -> Result<MultiValue> {
    call.context.playback.update(change);
    call.done()
}

fn step(call: &Call) -> Result<MultiValue> {
    let ticks = call.arg(0, "ticks").optional(Arg::count)?.unwrap_or(1) as u64;
    let run_until = call.session().world.ticks() + ticks;
    set_pace(call, |pace| Playback { paused: true, run_until, ..pace })?;
    tasks::block(call, Wait::Tick(run_until))
}

fn speed(call: &Call) -> Result<MultiValue> {
    let factor = call.arg(0, "factor").optional(Arg::positive)?;
    set_pace(call, |pace| Playback { speed: factor.map_or(pace.speed, |factor| factor.max(0.001)), ..pace })?;
    call.give(call.context.playback.get().speed)
}

fn job_of(call: &Call, id: JobId) -> Result<Option<Table>> {
    let Some(Activity { kind, bot, at, waits }) = call.context.activity(id) else { return Ok(None) };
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
