//! What the scripts of `scripts/runtime/` need from outside. `internals.d.lua` describes it.

use std::path::Path;

use mlua::{LuaString, MultiValue, Result, Value};

use super::Binding;
use crate::app::files;
use crate::lua::access::Mode;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::guard::{self, Cause};
use crate::lua::patterns::{self, Scan};
use crate::lua::{compile, errors, reference, turns};

pub const FUNCTIONS: &[Binding] = &[
    ("blame", |call| call.give(errors::blame(call.lua, &call.arg(0, "message").text()?))),
    ("help", |call| call.give(reference::help(call.arg(0, "name").optional(Arg::text)?.as_deref()))),
    ("write_line", write_line),
    ("error_text", error_text),
    ("is_doomed", |call| call.give(guard::charge(0))),
    ("is_cancelled", is_cancelled),
    ("charge", |call| charge(call, call.arg(0, "instructions").amount()? as u64)),
    ("charge_pattern", charge_pattern),
    ("check_path", check_path),
    ("find_module", find_module),
];

/// A step of a pattern takes a fraction of an instruction's time, and is charged as this share of one.
const STEPS_TO_AN_INSTRUCTION: u64 = 4;

fn write_line(call: &Call) -> Result<MultiValue> {
    let line = call.arg(0, "line").value.as_string().map(|line| line.to_string_lossy()).unwrap_or_default();
    let console = &mut call.session().console;
    if call.arg(1, "is_note").value == Value::Boolean(true) {
        console.note(&line)
    } else {
        console.print(&line)
    }
    call.done()
}

/// Stops the caller at its next instruction, if this takes it over its budget or it is doomed already.
fn charge(call: &Call, instructions: u64) -> Result<MultiValue> {
    if guard::charge(instructions) {
        guard::halt(&call.lua.current_thread());
    }
    call.done()
}

/// A caught error as scripts expect it. One that must not be caught stops the caller instead.
fn error_text(call: &Call) -> Result<MultiValue> {
    let problem = call.arg(0, "error").value;
    let starved = match &problem {
        Value::Error(error) => turns::is_out_of_memory(error),
        other => other.as_string().is_some_and(|text| text == "not enough memory"),
    };
    if starved {
        guard::condemn(Cause::Memory);
    }
    charge(call, 0)?;
    let own = |text: &LuaString| Some(errors::blame(call.lua, &errors::unwrapped(&text.to_str().ok()?)?));
    match problem {
        Value::Error(error) => call.give(errors::message(&error)),
        other => other.as_string().and_then(own).map_or_else(|| call.give(&other), |text| call.give(text)),
    }
}

fn is_cancelled(call: &Call) -> Result<MultiValue> {
    let scheduler = call.context.scheduler.borrow();
    call.give(scheduler.current().is_some_and(|task| !scheduler.is_live(task) || call.context.quitting.get()))
}

fn charge_pattern(call: &Call) -> Result<MultiValue> {
    let [Value::String(subject), Value::String(pattern)] = [0, 1].map(|index| call.arg(index, "text").value)
    else {
        return call.done();
    };
    let scans = [Scan::First, Scan::Plain, Scan::Every, Scan::Unanchored];
    let scan = scans[call.arg(3, "scan").choice(&["first", "plain", "every", "unanchored"])?];
    let (start, limit) =
        (call.arg(2, "start").amount()? as usize, guard::remaining().saturating_mul(STEPS_TO_AN_INSTRUCTION));
    charge(
        call,
        patterns::steps(&subject.as_bytes(), &pattern.as_bytes(), start, scan, limit)
            .div_ceil(STEPS_TO_AN_INSTRUCTION),
    )
}

fn check_path(call: &Call) -> Result<MultiValue> {
    let mode = if call.arg(1, "write").boolean()? { Mode::Write } else { Mode::Read };
    let path = call.arg(0, "path").path(mode)?;
    call.file_outcome(path.and_then(|path| match mode {
        Mode::Write => call.session().allow_raw_write(&path),
        Mode::Read => Ok(()),
    }))
}

/// A module's chunk and path; or `nil` and the paths that were tried.
fn find_module(call: &Call) -> Result<MultiValue> {
    let (stem, globals) = (call.arg(0, "name").text()?.replace('.', "/"), call.arg(1, "globals").table()?);
    let own_folder = call.context.script.as_ref().map(|script| script.with_file_name(""));
    let in_project = ["scripts", ""].map(|folder| call.session().sources.in_project(folder));
    let folders = own_folder.into_iter().chain(in_project.into_iter().flatten());
    let mut tried = Vec::new();
    for path in
        folders.flat_map(|folder| [folder.join(format!("{stem}.lua")), folder.join(&stem).join("init.lua")])
    {
        let name = path.display().to_string();
        if tried.contains(&name) || !may_read(call, &path) {
            continue;
        }
        // A module that appears later, or in front of this one, is a change too.
        call.context.note_source(&path);
        if path.is_file() {
            call.session().writer.protect(&path, "script's module");
            let source = files::read_text(&path).map_err(mlua::Error::runtime)?;
            return call.give((compile(call.lua, &format!("@{name}"), &source, Some(&globals))?, name));
        }
        tried.push(name);
    }
    call.none(if tried.is_empty() { "only the project's own folders".into() } else { tried.join(", ") })
}

fn may_read(call: &Call, path: &Path) -> bool {
    call.context.access.check(path, Mode::Read).is_ok()
}
