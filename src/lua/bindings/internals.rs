//! What the scripts of `scripts/runtime/` need from Rust. `internals.d.lua` describes each function.

use mlua::{LuaString, MultiValue, Result, Value};

use crate::app::files;
use crate::lua::access::AccessMode;
use crate::lua::args::Arg;
use crate::lua::budget::{self, StopReason};
use crate::lua::call::{Binding, Call};
use crate::lua::chunk::compile;
use crate::lua::patterns::{self, Scan};
use crate::lua::{errors, reference};

pub const FUNCTIONS: &[Binding] = &[
    ("with_script_line", |call| {
        call.returns(errors::with_script_line(call.lua, &call.arg(0, "message").text()?))
    }),
    ("help", |call| call.returns(reference::help(call.arg(0, "name").optional(Arg::text)?.as_deref()))),
    ("write_line", write_line),
    ("error_text", error_text),
    ("is_over_limit", |call| call.returns(budget::charge(0))),
    ("is_cancelled", is_cancelled),
    ("charge", |call| charge(call, call.arg(0, "instructions").non_negative()? as u64)),
    ("charge_pattern", charge_pattern),
    ("check_path", check_path),
    ("find_module", find_module),
];

/// A step of a pattern takes a fraction of an instruction's time, and is charged as this share of one.
const STEPS_PER_INSTRUCTION: u64 = 4;

fn write_line(call: &Call) -> Result<MultiValue> {
    let line = call.arg(0, "line").value.as_string().map(|line| line.to_string_lossy()).unwrap_or_default();
    let kinds = ["print", "note", "warning"];
    let kind = kinds[call.arg(1, "kind").choice(&kinds)?];
    let console = &mut call.session().console;
    match kind {
        "print" => console.print(&line),
        "note" => console.note(&line),
        _ => console.warn(&line),
    }
    call.returns(())
}

/// Stops the caller at its next instruction, if this takes it over its budget or it is over a limit already.
fn charge(call: &Call, instructions: u64) -> Result<MultiValue> {
    if budget::charge(instructions) {
        budget::halt(&call.lua.current_thread());
    }
    call.returns(())
}

/// A caught error as scripts expect it. An error that must not be caught stops the caller instead.
fn error_text(call: &Call) -> Result<MultiValue> {
    let raised = call.arg(0, "error").value;
    let is_out_of_memory = match &raised {
        Value::Error(error) => errors::is_out_of_memory(error),
        other => other.as_string().is_some_and(|text| text == "not enough memory"),
    };
    if is_out_of_memory {
        budget::mark_over_limit(StopReason::Memory);
    }
    charge(call, 0)?;
    let rewrite = |text: &LuaString| {
        Some(errors::with_script_line(call.lua, &errors::strip_wrapper(&text.to_str().ok()?)?))
    };
    match raised {
        Value::Error(error) => call.returns(errors::message(&error)),
        other => other
            .as_string()
            .and_then(rewrite)
            .map_or_else(|| call.returns(&other), |text| call.returns(text)),
    }
}

fn is_cancelled(call: &Call) -> Result<MultiValue> {
    let scheduler = call.context.scheduler.borrow();
    call.returns(
        scheduler.current().is_some_and(|task| !scheduler.is_live(task) || call.context.is_quitting()),
    )
}

fn charge_pattern(call: &Call) -> Result<MultiValue> {
    let [Value::String(subject), Value::String(pattern)] = [0, 1].map(|index| call.arg(index, "text").value)
    else {
        return call.returns(());
    };
    let scans = [Scan::First, Scan::Plain, Scan::Every, Scan::Unanchored];
    let scan = scans[call.arg(3, "scan").choice(&["first", "plain", "every", "unanchored"])?];
    let start = call.arg(2, "start").non_negative()? as usize;
    let limit = budget::remaining().saturating_mul(STEPS_PER_INSTRUCTION);
    let steps = patterns::steps(&subject.as_bytes(), &pattern.as_bytes(), start, scan, limit);
    charge(call, steps.div_ceil(STEPS_PER_INSTRUCTION))
}

fn check_path(call: &Call) -> Result<MultiValue> {
    let mode = if call.arg(1, "write").boolean()? { AccessMode::Write } else { AccessMode::Read };
    let path = call.arg(0, "path").path(mode)?;
    call.returns_outcome(path.and_then(|path| match mode {
        AccessMode::Write => call.session().allow_raw_write(&path),
        AccessMode::Read => Ok(()),
    }))
}

/// A module's chunk and path; or `nil` and the paths that were tried.
fn find_module(call: &Call) -> Result<MultiValue> {
    let stem = call.arg(0, "name").text()?.replace('.', "/");
    let globals = call.arg(1, "globals").table()?;
    let script_folder = call.context.script.as_ref().map(|script| script.with_file_name(""));
    let in_project = ["scripts", ""].map(|folder| call.session().sources.in_project(folder));
    let folders = script_folder.into_iter().chain(in_project.into_iter().flatten());
    let mut tried = Vec::new();
    for path in
        folders.flat_map(|folder| [folder.join(format!("{stem}.lua")), folder.join(&stem).join("init.lua")])
    {
        let name = path.display().to_string();
        if tried.contains(&name) || call.context.access.check(&path, AccessMode::Read).is_err() {
            continue;
        }
        // A module that appears later, or in front of this one, is a change too.
        call.context.loads.borrow_mut().add_source(&path);
        if path.is_file() {
            call.session().writer.protect(&path, "script's module");
            let source = files::read_text(&path).map_err(mlua::Error::runtime)?;
            call.context.script_lines.borrow_mut().add_file(call.context.running_load(), &name, &source);
            return call.returns((compile(call.lua, &format!("@{name}"), &source, Some(&globals))?, name));
        }
        tried.push(name);
    }
    call.returns_nil(if tried.is_empty() {
        "only the project's own folders".into()
    } else {
        tried.join(", ")
    })
}
