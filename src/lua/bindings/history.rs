//! `bot:log` and `bot:history`.

use mlua::{MultiValue, Result};

use crate::app::shortened;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::values::record;
use crate::trace::Event;

pub const METHODS: &[Binding] = &[("log", log), ("history", history)];

fn log(call: &Call) -> Result<MultiValue> {
    let (id, text) = (call.self_bot()?, call.arg(1, "text").text()?);
    let line = call.context.script_line(call.lua);
    call.session().trace_event(id, line, Event::Log(shortened(&text)));
    call.returns(())
}

fn history(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    let seconds = call.arg(1, "seconds").optional(Arg::non_negative)?.unwrap_or(f64::INFINITY);
    call.session().tracer.release(id);
    let session = call.context.session.borrow();
    let (trace, now) = (session.tracer.trace(), session.world.time());
    let entries = trace.bot(id.0).into_iter().flat_map(|track| track.entries_until(now));
    call.returns_list(entries.filter(|entry| entry.time >= now - seconds).map(|entry| {
        let pos = entry.bot.map(|(_, pos)| call.vector(trace.header.pos(pos))).transpose()?;
        let at = trace.line(entry.line).map(|line| line.place());
        record!(call.lua, time = entry.time, kind = entry.event.kind(), text = trace.describe(entry), pos, at)
    }))
}
