//! `sim`: the clock, the run, and what is going on in it.

use mlua::{MultiValue, Result};

use super::tasks;
use crate::lua::activity::Activity;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::context::Playback;
use crate::lua::profile::Profile;
use crate::lua::scheduler::Wait;
use crate::lua::values::record;

pub const FUNCTIONS: &[Binding] = &[
    ("time", |call| call.returns(call.session().world.time())),
    ("quit", quit),
    ("settings", settings),
    ("pause", |call| update_playback(call, |old| Playback { is_paused: true, run_until: 0, ..old })),
    ("resume", |call| update_playback(call, |old| Playback { is_paused: false, ..old })),
    ("step", step),
    ("speed", speed),
    ("tasks", list_jobs),
    ("profile", profile),
];

fn quit(call: &Call) -> Result<MultiValue> {
    call.context.is_quitting.set(true);
    call.returns(())
}

fn settings(call: &Call) -> Result<MultiValue> {
    let config = call.session().config.clone();
    let recorder = record!(call.lua, rule = config.recorder.rule.name(), spacing = config.recorder.spacing)?;
    call.returns(record!(call.lua, tick = 1.0 / config.sim.tick_rate, recorder)?)
}

fn update_playback(call: &Call, change: impl FnOnce(Playback) -> Playback) -> Result<MultiValue> {
    call.context.playback.update(change);
    call.returns(())
}

fn step(call: &Call) -> Result<MultiValue> {
    let ticks = call.arg(0, "ticks").optional(Arg::count)?.unwrap_or(1) as u64;
    let run_until = call.session().world.ticks() + ticks;
    update_playback(call, |old| Playback { is_paused: true, run_until, ..old })?;
    tasks::block(call, Wait::Tick(run_until))
}

fn speed(call: &Call) -> Result<MultiValue> {
    if let Some(factor) = call.arg(0, "factor").optional(Arg::positive)? {
        call.context.playback.update(|old| Playback { speed: factor.max(Playback::MIN_SPEED), ..old });
    }
    call.returns(call.context.playback.get().speed)
}

fn list_jobs(call: &Call) -> Result<MultiValue> {
    let mut ids = call.context.scheduler.borrow().ids(|_| true);
    ids.retain(|&id| Some(id) != call.context.entry.get());
    let mut rows = Vec::new();
    for id in ids {
        if let Some(Activity { kind, bot, at, waits }) = Activity::of(call.context, id) {
            rows.push(record!(call.lua, id = id.0, kind, bot, at, waits)?);
        }
    }
    call.returns(rows)
}

fn profile(call: &Call) -> Result<MultiValue> {
    let reset = call.options(0, &["reset"])?.flag("reset", false)?;
    let now = call.session().world.time();
    let rows = call.context.profile.borrow().rows();
    let simulated = now - call.context.profile.borrow().since;
    if reset {
        call.context.profile.replace(Profile { since: now, ..Profile::default() });
    }
    let rows = rows.into_iter().map(|(at, usage)| {
        let [total_ms, worst_ms] = [usage.total, usage.worst].map(|time| time.as_secs_f64() * 1e3);
        let percent = if simulated > 0.0 { total_ms / simulated / 10.0 } else { 0.0 };
        record!(call.lua, at, turns = usage.turns, total_ms, worst_ms, percent)
    });
    call.returns_list(rows)
}
