//! `task`, `wait`, `every`, `on` and `emit`, and their handles.

use mlua::{MultiValue, Result};

use super::Binding;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::scheduler::{JobId, Kind, Origin, Timer, Wait};

pub const GLOBALS: &[Binding] =
    &[("task", task), ("wait", wait), ("every", every), ("on", on), ("emit", emit)];
pub const HANDLE: &[Binding] = &[("cancel", cancel), ("active", active), ("join", join)];

fn rest(call: &Call) -> MultiValue {
    call.args.iter().skip(1).cloned().collect()
}

fn task(call: &Call) -> Result<MultiValue> {
    let action = call.arg(0, "fn").function()?;
    let origin = call.context.origin_of(&action);
    call.give(call.context.handle_of(call.lua, call.context.spawn(call.lua, action, origin, rest(call))?)?)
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
    let options = call.options(2, &["background", "delay"])?;
    let (background, delay) = (options.flag("background", false)?, options.get("delay", Arg::amount)?);
    let origin = call.context.origin_of(&action);
    let timer =
        Timer { action, period, due: delay.unwrap_or(period), background, thinker: None, last_turn: None };
    call.give(call.context.handle_of(call.lua, start_timer(call, timer, origin))?)
}

/// The timer's `due` is counted from now.
pub fn start_timer(call: &Call, mut timer: Timer, origin: Origin) -> JobId {
    timer.due += call.session().world.time();
    let wait = Wait::Tick(call.session().world.ticks_in(timer.due));
    call.context.scheduler.borrow_mut().add(Kind::Timer(timer), origin, Some(wait))
}

fn on(call: &Call) -> Result<MultiValue> {
    let (event, action) = (call.arg(0, "event").text()?, call.arg(1, "fn").function()?);
    if event == "zone" {
        call.session().world.track_zones();
    }
    let origin = call.context.origin_of(&action);
    let id = call.context.scheduler.borrow_mut().add(Kind::Handler { event, action }, origin, None);
    call.give(call.context.handle_of(call.lua, id)?)
}

fn emit(call: &Call) -> Result<MultiValue> {
    call.give(call.context.emit(call.lua, &call.arg(0, "event").text()?, rest(call))?)
}

fn own_job(call: &Call) -> Result<JobId> {
    let handle = call.arg(0, "self");
    let id = handle
        .value
        .as_table()
        .filter(|_| handle.has_metatable(&call.context.handle))
        .and_then(|table| table.raw_get("id").ok());
    id.map(JobId).ok_or_else(|| handle.wrong("a handle (call it with `:`, not `.`)"))
}

fn cancel(call: &Call) -> Result<MultiValue> {
    call.give(call.context.cancel(call.lua, own_job(call)?))
}

fn active(call: &Call) -> Result<MultiValue> {
    let id = own_job(call)?;
    call.give(call.context.scheduler.borrow().is_live(id))
}

fn join(call: &Call) -> Result<MultiValue> {
    let id = own_job(call)?;
    if call.context.scheduler.borrow().current() == Some(id) {
        return Err(call.error("a task cannot wait for its own end"));
    }
    block(call, Wait::End(id))
}
