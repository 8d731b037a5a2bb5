//! `task`, `wait`, `every`, `on` and `emit`, and their handles.

use mlua::{MultiValue, Result};

use super::Binding;
use crate::lua::call::{Arg, Call};
use crate::lua::scheduler::{Job, JobId, Timer, Wait};

pub const GLOBALS: &[Binding] =
    &[("task", task), ("wait", wait), ("every", every), ("on", on), ("emit", emit)];
pub const HANDLE: &[Binding] = &[("cancel", cancel), ("active", active)];
pub const INTERNALS: &[Binding] = &[("is_cancelled", is_cancelled)];

fn rest(call: &Call) -> MultiValue {
    call.args.iter().skip(1).cloned().collect()
}

fn task(call: &Call) -> Result<MultiValue> {
    let id = call.context.spawn(call.lua, call.arg(0, "fn").function()?, rest(call))?;
    call.give(call.context.handle_of(call.lua, id)?)
}

fn wait(call: &Call) -> Result<MultiValue> {
    let seconds = call.arg(0, "seconds").optional(Arg::amount)?.unwrap_or(0.0);
    let world = &call.session().world;
    block(call, Wait::Tick(world.ticks().saturating_add(world.ticks_in(seconds).max(1))))
}

/// Says what the calling task waits for. `scripts/runtime/blocking.lua` then yields.
pub fn block(call: &Call, wait: Wait) -> Result<MultiValue> {
    let mut scheduler = call.context.scheduler.borrow_mut();
    scheduler.current().ok_or_else(|| call.error("only a task can wait; start one with task(fn)"))?;
    scheduler.pending = Some(wait);
    call.done()
}

fn every(call: &Call) -> Result<MultiValue> {
    let (period, action) = (call.arg(0, "seconds").amount()?, call.arg(1, "fn").function()?);
    let background = call.options(2, &["background"])?.flag("background", false)?;
    let due = call.session().world.time() + period;
    let wait = Wait::Tick(call.session().world.ticks_in(due));
    add(call, Job::Timer(Timer { action, period, due, background, last_turn: None }), Some(wait))
}

fn on(call: &Call) -> Result<MultiValue> {
    add(
        call,
        Job::Handler { event: call.arg(0, "event").text()?, action: call.arg(1, "fn").function()? },
        None,
    )
}

fn add(call: &Call, job: Job, wait: Option<Wait>) -> Result<MultiValue> {
    let id = call.context.scheduler.borrow_mut().add(job, wait);
    call.give(call.context.handle_of(call.lua, id)?)
}

fn emit(call: &Call) -> Result<MultiValue> {
    call.give(call.context.emit(call.lua, &call.arg(0, "event").text()?, rest(call))?)
}

fn own_job(call: &Call) -> Result<JobId> {
    let handle = call.arg(0, "self");
    let id = handle.value.as_table().and_then(|table| table.raw_get("id").ok());
    id.map(JobId).ok_or_else(|| handle.wrong("a handle (call it with `:`, not `.`)"))
}

fn cancel(call: &Call) -> Result<MultiValue> {
    call.give(call.context.cancel(own_job(call)?))
}

fn active(call: &Call) -> Result<MultiValue> {
    call.give(call.context.scheduler.borrow().is_live(own_job(call)?))
}

fn is_cancelled(call: &Call) -> Result<MultiValue> {
    let scheduler = call.context.scheduler.borrow();
    call.give(scheduler.current().is_some_and(|task| !scheduler.is_live(task) || call.context.quitting.get()))
}
