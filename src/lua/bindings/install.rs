//! Putting the bindings into Lua, and running `scripts/runtime/`.

use std::rc::Rc;

use mlua::{Function, Lua, Result, Table, Value};

use super::{
    body, bots, costs, draw, editing, fixtures, flow, grid, history, internals, level, link_kinds, navmesh,
    obstructions, orders, routes, senses, sim, surveying, tasks, zones,
};
use crate::formats::config::ScriptSettings;
use crate::lua::call::{Binding, Call};
use crate::lua::chunk::{INTERNAL_CHUNK, compile};
use crate::lua::context::Context;
use crate::lua::values::record;

macro_rules! scripts {
    ($folder:literal: $($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../scripts/", $folder, "/", $name)))),*]
    };
}

/// Modules that use only the public API, so that a modder can copy them. `scripts/runtime/` makes calls of them.
const TACTICS: [(&str, &str); 4] =
    scripts!("tactics": "flee.lua", "formations.lua", "memory.lua", "surround.lua");

/// Each script gets the table of internals, and may add to it for the scripts that follow.
const RUNTIME: [(&str, &str); 15] = scripts!(
    "runtime":
    "vec.lua",
    "catching.lua",
    "blocking.lua",
    "racing.lua",
    "groups.lua",
    "tactics.lua",
    "bot_fields.lua",
    "limits.lua",
    "output.lua",
    "sandbox.lua",
    "globals.lua",
    "snapshot.lua",
    "show.lua",
    "prompt.lua",
    "testing.lua"
);

const WAYPOINTS: &[&[Binding]] =
    &[editing::FUNCTIONS, routes::FUNCTIONS, surveying::WAYPOINTS, link_kinds::FUNCTIONS];
const BOT_METHODS: &[&[Binding]] = &[
    bots::METHODS,
    body::METHODS,
    history::METHODS,
    orders::METHODS,
    senses::METHODS,
    zones::METHODS,
    link_kinds::METHODS,
];
const MODULES: [(&str, &[&[Binding]]); 13] = [
    ("sim", &[sim::FUNCTIONS]),
    ("level", &[level::FUNCTIONS, fixtures::LEVEL, senses::LEVEL, surveying::LEVEL]),
    ("waypoints", WAYPOINTS),
    ("navmesh", &[navmesh::FUNCTIONS]),
    ("grid", &[grid::FUNCTIONS, obstructions::FUNCTIONS]),
    ("pov", &[grid::POV]),
    ("flow", &[flow::FUNCTIONS]),
    ("costs", &[costs::FUNCTIONS]),
    ("zones", &[zones::FUNCTIONS]),
    ("bots", &[bots::FUNCTIONS, orders::FUNCTIONS, senses::FUNCTIONS]),
    ("draw", &[draw::FUNCTIONS]),
    // The authoring scripts fill these in.
    ("recorder", &[]),
    ("generator", &[]),
];

pub fn install(lua: &Lua, context: &Rc<Context>) -> Result<()> {
    let fill = |table: Table, prefix: &str, bindings: &[&[Binding]]| -> Result<Table> {
        for (name, binding) in bindings.concat() {
            let context = context.clone();
            let title = format!("{prefix}{name}");
            let function = move |lua: &Lua, args| {
                let results = binding(&Call { lua, context: &context, name: &title, args });
                context.trace_call(lua);
                results
            };
            table.set(name, lua.create_function(function)?)?;
        }
        Ok(table)
    };
    let globals = fill(lua.globals(), "", &[tasks::GLOBALS])?;
    for (name, bindings) in MODULES {
        globals.set(name, fill(lua.create_table()?, &format!("{name}."), bindings)?)?;
    }
    globals.set("memory", lua.create_table()?)?;
    let args = lua.create_table()?;
    globals.get::<Table>("sim")?.set("args", &args)?;
    context.internals.set("args", args)?;
    for (metatable, prefix, methods) in [
        (&context.meta.bot, "bot:", BOT_METHODS),
        (&context.meta.handle, "handle:", &[tasks::METHODS]),
        (&context.meta.obstruction, "obstruction:", &[obstructions::METHODS]),
        (&context.meta.paint, "paint:", &[obstructions::PAINT_METHODS]),
        (&context.meta.layer, "layer:", &[costs::METHODS]),
        (&context.meta.patch, "patch:", &[costs::PATCH_METHODS]),
        (&context.meta.connection, "connection:", &[link_kinds::CONNECTION_METHODS]),
        (&context.meta.fixture, "fixture:", &[fixtures::METHODS]),
        (&context.meta.field, "field:", &[flow::METHODS]),
    ] {
        metatable.set("__index", fill(lua.create_table()?, prefix, methods)?)?;
    }
    let seed = context.session.borrow().sources.seed as i64;
    globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(seed)?;

    let internal_bindings = [
        internals::FUNCTIONS,
        body::INTERNALS,
        link_kinds::INTERNALS,
        orders::INTERNALS,
        surveying::INTERNALS,
    ];
    let internals = fill(context.internals.clone(), "", &internal_bindings)?;
    let ScriptSettings { shell, native_modules, bytecode, .. } = context.session.borrow().config.scripts;
    internals.set("grants", record!(lua, shell, native_modules, bytecode)?)?;
    internals.set("recorder_waypoints", recorder_waypoints(lua, context)?)?;
    internals.set("new_vector", &context.new_vector)?;
    for (name, source) in TACTICS {
        let module: Value =
            compile(lua, &format!("{INTERNAL_CHUNK}tactics/{name}"), source, None)?.call(())?;
        internals.set(name.trim_end_matches(".lua"), module)?;
    }
    for (name, source) in RUNTIME {
        compile(lua, &format!("{INTERNAL_CHUNK}{name}"), source, None)?.call::<()>(&internals)?;
    }
    Ok(())
}

/// The recorder's `waypoints` module. The calls are the same, but the session knows them to be the recorder's.
fn recorder_waypoints(lua: &Lua, context: &Rc<Context>) -> Result<Table> {
    let table = lua.create_table()?;
    for (name, binding) in WAYPOINTS.concat() {
        let context = context.clone();
        let title = format!("waypoints.{name}");
        let function = lua.create_function(move |lua, args| {
            context.session.borrow_mut().enter_recorder();
            let results = binding(&Call { lua, context: &context, name: &title, args });
            context.session.borrow_mut().leave_recorder();
            results
        })?;
        table.set(name, function)?;
    }
    Ok(table)
}
