//! The functions that scripts call. `scripts/types/waypost.lua` describes them.

mod bots;
mod draw;
mod editing;
mod internals;
mod level;
mod routes;
mod senses;
mod sim;
mod tasks;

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
const RUNTIME: [(&str, &str); 10] = scripts!(
    "vec.lua",
    "catching.lua",
    "blocking.lua",
    "racing.lua",
    "limits.lua",
    "output.lua",
    "sandbox.lua",
    "globals.lua",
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
    let modules: [(&str, &[Binding]); 6] = [
        ("sim", sim::FUNCTIONS),
        ("level", level::FUNCTIONS),
        ("waypoints", &[editing::FUNCTIONS, routes::FUNCTIONS].concat()),
        ("bots", &[bots::FUNCTIONS, senses::FUNCTIONS].concat()),
        ("draw", draw::FUNCTIONS),
        // The recorder's script fills this in.
        ("recorder", &[]),
    ];
    for (name, bindings) in modules {
        globals.set(name, fill(lua.create_table()?, &format!("{name}."), bindings)?)?;
    }
    globals.set("memory", lua.create_table()?)?;
    context
        .bot
        .set("__index", fill(lua.create_table()?, "bot:", &[bots::METHODS, senses::METHODS].concat())?)?;
    context.handle.set("__index", fill(lua.create_table()?, "handle:", tasks::HANDLE)?)?;

    let (seed, grants) = {
        let session = context.session.borrow();
        (session.sources.seed as i64, session.config.scripts.clone())
    };
    globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(seed)?;
    let internals = fill(context.internals.clone(), "", internals::FUNCTIONS)?;
    for (name, metatable) in [
        ("vector", &context.vector),
        ("bot", &context.bot),
        ("handle", &context.handle),
        ("route", &context.route),
    ] {
        internals.set(name, metatable)?;
    }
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
