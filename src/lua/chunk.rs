//! Compiling Lua source.

use mlua::{Function, Lua, Result, Table};

/// Starts the name of each chunk that is part of Waypost. Error messages skip such chunks.
pub const INTERNAL_CHUNK: &str = "=waypost:";

pub fn compile(lua: &Lua, name: &str, source: &str, globals: Option<&Table>) -> Result<Function> {
    // As a comment, a `#!` line keeps the numbers of the lines below it.
    let source = source.strip_prefix("#!").map_or_else(|| source.into(), |rest| format!("--{rest}"));
    let chunk = lua.load(source).set_name(name).set_mode(mlua::chunk::ChunkMode::Text);
    match globals {
        Some(globals) => chunk.set_environment(globals.clone()).into_function(),
        None => chunk.into_function(),
    }
}
