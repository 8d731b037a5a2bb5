//! The functions that scripts call. `scripts/types/waypost.lua` describes them.

mod bots;
mod draw;
mod editing;
mod flow;
mod grid;
mod internals;
mod kinds;
mod level;
mod obstructions;
mod orders;
mod routes;
mod saving;
mod senses;
mod sim;
mod surveying;
mod tasks;
mod zones;

use std::rc::Rc;

use mlua::{Function, Lua, MultiValue, Result, Table};

use super::call::Call;
use super::values::record;
use super::{Context, OWN_CHUNK, compile};

type Binding = (&'static str, fn(&Call) -> Result<MultiValue>);

macro_rules! scripts {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../scripts/runtime/", $name)))),*] };
}

/// Each gets the table of internals, and may add to it for those that follow.
const RUNTIME: [(&str, &str); 12] = scripts!(
    "vec.lua",
    "catching.lua",
    "blocking.lua",
    "racing.lua",
    "groups.lua",
    "limits.lua",
    "output.lua",
    "sandbox.lua",
    "globals.lua",
    "snapshot.lua",
    "show.lua",
    "prompt.lua"
);

pub fn install(lua: &Lua, context: &Rc<Context>) -> Result<()> {
    let fill = |table: Table, prefix: &str, bindings: &[Binding]| {
        for &(name, binding) in bindings {
            let (context, title) = (context.clone(), format!("{prefix}{name}"));
            table.set(
                name,
                lua.create_function(move |lua, args| {
                    binding(&Call { lua, context: &context, name: &title, args })
                })?,
            )?;
        }
        Ok::<_, mlua::Error>(table)
    };
    let globals = fill(lua.globals(), "", tasks::GLOBALS)?;
    let waypoints =
        [editing::FUNCTIONS, saving::FUNCTIONS, routes::FUNCTIONS, surveying::WAYPOINTS, kinds::FUNCTIONS]
            .concat();
    let modules: [(&str, &[Binding]); 11] = [
        ("sim", sim::FUNCTIONS),
        ("level", &[level::FUNCTIONS, surveying::LEVEL].concat()),
        ("waypoints", &waypoints),
        ("grid", &[grid::FUNCTIONS, obstructions::FUNCTIONS].concat()),
        ("pov", grid::POV),
        ("flow", flow::FUNCTIONS),
        ("zones", zones::FUNCTIONS),
        ("bots", &[bots::FUNCTIONS, orders::FUNCTIONS, senses::FUNCTIONS].concat()),
        ("draw", draw::FUNCTIONS),
        // Their scripts fill these in.
        ("recorder", &[]),
        ("generator", &[]),
    ];
    for (name, bindings) in modules {
        globals.set(name, fill(lua.create_table()?, &format!("{name}."), bindings)?)?;
    }
    globals.set("memory", lua.create_table()?)?;
    context.bot.set(
        "__index",
        fill(
            lua.create_table()?,
            "bot:",
            &[bots::METHODS, orders::METHODS, senses::METHODS, zones::METHODS, kinds::METHODS].concat(),
        )?,
    )?;
    context.handle.set("__index", fill(lua.create_table()?, "handle:", tasks::HANDLE)?)?;
    context.obstruction.set("__index", fill(lua.create_table()?, "obstruction:", obstructions::METHODS)?)?;
    context.paint.set("__index", fill(lua.create_table()?, "paint:", obstructions::PAINT)?)?;
    context.field.set("__index", fill(lua.create_table()?, "field:", flow::METHODS)?)?;

    let (seed, grants) = {
        let session = context.session.borrow();
        (session.sources.seed as i64, session.config.scripts.clone())
    };
    globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(seed)?;
    let internals = fill(
        context.internals.clone(),
        "",
        &[internals::FUNCTIONS, kinds::INTERNALS, orders::INTERNALS].concat(),
    )?;
    for (name, metatable) in [
        ("vector", &context.vector),
        ("bot", &context.bot),
        ("handle", &context.handle),
        ("route", &context.route),
        ("path", &context.path),
        ("obstruction", &context.obstruction),
        ("paint", &context.paint),
        ("field", &context.field),
        ("zone", &context.zone),
    ] {
        internals.set(name, metatable)?;
    }
    internals.set("recorders_waypoints", for_recorder(lua, context, &waypoints)?)?;
    internals.set("new_vector", &context.new_vector)?;
    internals.set(
        "grants",
        record!(
            lua,
            shell = grants.shell,
            native_modules = grants.native_modules,
            bytecode = grants.bytecode
        )?,
    )?;
    RUNTIME.into_iter().try_for_each(|(name, source)| {
        compile(lua, &format!("{OWN_CHUNK}{name}"), source, None)?.call(&internals)
    })
}

/// The recorder's own `waypoints`. Its calls are the same, but are known to be the recorder's.
fn for_recorder(lua: &Lua, context: &Rc<Context>, bindings: &[Binding]) -> Result<Table> {
    let table = lua.create_table()?;
    for &(name, binding) in bindings {
        let (context, title) = (context.clone(), format!("waypoints.{name}"));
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
