//! `print` and `sim`, and what the runtime's own scripts need from outside.

use mlua::{MultiValue, Result, Value};

use super::Binding;
use crate::lua::call::Call;
use crate::lua::values::record;
use crate::lua::{compile, errors};
use crate::session::{BadInput, files};

pub const GLOBALS: &[Binding] = &[("print", print)];
pub const SIM: &[Binding] = &[("time", time), ("quit", quit), ("settings", settings)];
pub const INTERNALS: &[Binding] =
    &[("blame", blame), ("error_text", error_text), ("find_module", find_module)];

fn print(call: &Call) -> Result<MultiValue> {
    let words = call.args.iter().map(|value| match value {
        Value::String(text) => Ok(text.to_string_lossy()),
        // Lua's own way with numbers differs from Rust's.
        other => call
            .lua
            .named_registry_value::<mlua::Function>("tostring")?
            .call::<mlua::LuaString>(other)
            .map(|text| text.to_string_lossy()),
    });
    let line = words.collect::<Result<Vec<_>>>()?.join("\t");
    call.session().console.print(&line);
    call.done()
}

fn time(call: &Call) -> Result<MultiValue> {
    call.give(call.session().world.time())
}

fn quit(call: &Call) -> Result<MultiValue> {
    call.context.quitting.set(true);
    call.done()
}

fn settings(call: &Call) -> Result<MultiValue> {
    let config = call.session().config.clone();
    let recorder = record!(call.lua, rule = config.recorder.rule.name(), spacing = config.recorder.spacing)?;
    call.give(record!(call.lua, tick = 1.0 / config.sim.tick_rate, recorder = recorder)?)
}

/// A message with the script's line in front.
fn blame(call: &Call) -> Result<MultiValue> {
    call.give(errors::blame(call.lua, &call.arg(0, "message").text()?))
}

/// An error that a binding raised, as the string that scripts expect. Other values stay as they are.
fn error_text(call: &Call) -> Result<MultiValue> {
    match call.arg(0, "error").value {
        Value::Error(error) => call.give(errors::message(&error)),
        other => call.give(other),
    }
}

/// A module's chunk and path; or `nil` and the paths that were tried.
fn find_module(call: &Call) -> Result<MultiValue> {
    let stem = call.arg(0, "name").text()?.replace('.', "/");
    let folders = [call.context.folder.borrow().clone(), "scripts".into(), "".into()];
    let mut paths: Vec<_> = folders
        .iter()
        .flat_map(|folder| [folder.join(format!("{stem}.lua")), folder.join(&stem).join("init.lua")])
        .collect();
    let mut seen = std::collections::BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    let Some(path) = paths.iter().find(|path| path.is_file()) else {
        return call.none(paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", "));
    };
    let source = files::read_text(path).map_err(|BadInput(why)| mlua::Error::runtime(why))?;
    call.give((compile(call.lua, &format!("@{}", path.display()), &source)?, path.display().to_string()))
}
