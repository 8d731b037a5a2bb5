//! `task`, `wait`, `every`, `on` and `emit`, and their handles.

use mlua::{MultiValue, Result};

use crate::bots::BotId;
use crate::lua::activity::describe_wait;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::scheduler::{JobId, JobInfo, JobKind, Timer, Wait};
use crate::trace::Event;

pub const GLOBALS: &[Binding] =
    &[("task", task), ("wait", wait), ("every", every), ("on", on), ("emit", emit)];
pub const METHODS: &[Binding] = &[("cancel", cancel), ("active", active), ("join", join)];

fn trailing_args(call: &Call) -> MultiValue {
    call.args.iter().skip(1).cloned().collect()
}

fn task(call: &Call) -> Result<MultiValue> {
    let action = call.arg(0, "fn").function()?;
    let info = call.context.info_for(&action);
    let id = call.context.spawn(call.lua, action, info, trailing_args(call))?;
    call.returns(call.context.lua_handle(call.lua, id)?)
}

fn wait(call: &Call) -> Result<MultiValue> {
    let seconds = call.arg(0, "seconds").optional(Arg::non_negative)?.unwrap_or(0.0);
    let tick = {
        let world = &call.session().world;
        world.ticks().saturating_add(world.ticks_in(seconds).max(1))
    };
    block(call, Wait::Tick(tick))
}

/// Says what the calling task waits for. `scripts/runtime/blocking.lua` then yields.
pub fn block(call: &Call, wait: Wait) -> Result<MultiValue> {
    let mut scheduler = call.context.scheduler.borrow_mut();
    let Some(task) = scheduler.current() else {
        return Err(call.error("only a task can wait; start one with task(fn)"));
    };
    scheduler.next_wait = Some(wait);
    if let Wait::Order(bot, _) = wait {
        scheduler.set_subject(task, Some(bot));
    } else if let Some(bot) = scheduler.current_subject() {
        drop(scheduler);
        trace_wait(call, bot, wait);
    }
    call.returns(())
}

/// A loop that keeps waiting on one line is recorded once. A tick's wait between orders that are being thinned out is not
/// worth the search for its line.
fn trace_wait(call: &Call, bot: BotId, wait: Wait) {
    let next_tick = call.session().world.ticks() + 1;
    if wait == Wait::Tick(next_tick) && call.session().tracer.is_thinning(bot) {
        return;
    }
    let line = call.context.script_line(call.lua);
    if line.is_some() && line != call.session().tracer.last_line(bot) {
        // None of the wait has passed yet.
        let words = describe_wait(call.context, wait).trim_end_matches(" more").to_owned();
        call.session().trace_event(bot, line, Event::Waits(words));
    }
}

fn every(call: &Call) -> Result<MultiValue> {
    let period = call.arg(0, "seconds").non_negative()?;
    let action = call.arg(1, "fn").function()?;
    let options = call.options(2, &["background", "delay"])?;
    let is_background = options.flag("background", false)?;
    let due = options.get("delay", Arg::non_negative)?.unwrap_or(period);
    let info = call.context.info_for(&action);
    let timer = Timer { action, period, due, is_background, bot: None, last_task: None };
    call.returns(call.context.lua_handle(call.lua, start_timer(call, timer, info))?)
}

/// The timer's `due` is counted from now.
pub fn start_timer(call: &Call, mut timer: Timer, info: JobInfo) -> JobId {
    timer.due += call.session().world.time();
    let wait = Wait::Tick(call.session().world.ticks_in(timer.due));
    call.context.scheduler.borrow_mut().add(JobKind::Timer(timer), info, Some(wait))
}

fn on(call: &Call) -> Result<MultiValue> {
    let event = call.arg(0, "event").text()?;
    let action = call.arg(1, "fn").function()?;
    if event == "zone" {
        call.session().world.track_zones();
    }
    let info = call.context.info_for(&action);
    let id = call.context.scheduler.borrow_mut().add(JobKind::Handler { event, action }, info, None);
    call.returns(call.context.lua_handle(call.lua, id)?)
}

fn emit(call: &Call) -> Result<MultiValue> {
    call.returns(call.context.emit(call.lua, &call.arg(0, "event").text()?, trailing_args(call))?)
}

fn self_job(call: &Call) -> Result<JobId> {
    call.arg(0, "self").object_id(&call.context.meta.handle, "a handle").map(JobId)
}

fn cancel(call: &Call) -> Result<MultiValue> {
    call.returns(call.context.cancel(call.lua, self_job(call)?))
}

fn active(call: &Call) -> Result<MultiValue> {
    let id = self_job(call)?;
    call.returns(call.context.scheduler.borrow().is_live(id))
}

fn join(call: &Call) -> Result<MultiValue> {
    let id = self_job(call)?;
    if call.context.scheduler.borrow().current() == Some(id) {
        return Err(call.error("a task cannot wait for its own end"));
    }
    block(call, Wait::End(id))
}
