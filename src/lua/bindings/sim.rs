//! `sim`: the clock, the run, and what is going on in it.

use std::time::Duration;

use mlua::{MultiValue, Result};

use super::tasks;
use crate::lua::activity::Activity;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::context::Playback;
use crate::lua::errors::innermost_script_frame;
use crate::lua::profile::{FunctionRow, Usage};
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
    // As a handler, as in `on("done", sim.quit)`, this is given the event's arguments.
    let is_called_by_script = innermost_script_frame(call.lua, |_, _| ()).is_some();
    let game_call = call.context.internal("call_by_name")?;
    let is_called_by_game = (0..)
        .map_while(|level| call.lua.inspect_stack(level, |frame| frame.function()))
        .any(|it| it == game_call);
    let read = |status: &Arg| {
        let number = status.whole_number().ok().and_then(|number| u8::try_from(number).ok());
        number.ok_or_else(|| status.invalid("a whole number from 0 to 255"))
    };
    let status =
        if is_called_by_script || is_called_by_game { call.arg(0, "status").optional(read)? } else { None };
    call.context.quit.set(Some((status.unwrap_or(0), call.context.script_line(call.lua))));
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
        if let Some(Activity { kind, bot, at, waits, .. }) = Activity::of(call.context, id) {
            rows.push(record!(call.lua, id = id.0, kind, bot, at, waits)?);
        }
    }
    call.returns(rows)
}

fn profile(call: &Call) -> Result<MultiValue> {
    let options = call.options(0, &["reset", "by"])?;
    let by_function = options.get("by", |by| by.choice(&["task", "function"]))? == Some(1);
    let (now, planned) = {
        let world = &call.session().world;
        (world.time(), world.planning_time())
    };
    let mut profile = call.context.profile.borrow_mut();
    profile.count_planning(planned);
    let simulated = now - profile.since;
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    let percent = |time| if simulated > 0.0 { milliseconds(time) / simulated / 10.0 } else { 0.0 };
    let rows = if by_function {
        call.returns_list(profile.by_function().into_iter().map(|FunctionRow { at, name, total }| {
            record!(call.lua, at, name, total_ms = milliseconds(total), percent = percent(total))
        }))
    } else {
        call.returns_list(profile.by_task().into_iter().map(|(at, Usage { turns, total, worst })| {
            let [total_ms, worst_ms] = [total, worst].map(milliseconds);
            record!(call.lua, at, turns, total_ms, worst_ms, percent = percent(total))
        }))
    };
    if options.flag("reset", false)? {
        profile.reset(now);
    }
    rows
}
