//! The functions that scripts call. `scripts/types/waypost.lua` describes them.

mod bots;
mod draw;
mod editing;
mod level;
mod routes;
mod system;
mod tasks;

use std::rc::Rc;

use mlua::{Function, Lua, MultiValue, Result, Table};

use super::call::Call;
use super::values::record;
use super::{Context, OWN_CHUNK, compile};

type Binding = (&'static str, fn(&Call) -> Result<MultiValue>);

/// Each gets the table of internals, and may add to it for those that follow.
const RUNTIME: [(&str, &str); 5] = [
    ("vec.lua", include_str!("../../../scripts/runtime/vec.lua")),
    ("errors.lua", include_str!("../../../scripts/runtime/errors.lua")),
    ("blocking.lua", include_str!("../../../scripts/runtime/blocking.lua")),
    ("require.lua", include_str!("../../../scripts/runtime/require.lua")),
    ("show.lua", include_str!("../../../scripts/runtime/show.lua")),
];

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
    let globals = fill(lua.globals(), "", &[tasks::GLOBALS, system::GLOBALS].concat())?;
    let modules: [(&str, &[Binding]); 5] = [
        ("sim", system::SIM),
        ("level", level::FUNCTIONS),
        ("waypoints", &[editing::FUNCTIONS, routes::FUNCTIONS].concat()),
        ("bots", bots::FUNCTIONS),
        ("draw", draw::FUNCTIONS),
    ];
    for (name, bindings) in modules {
        globals.set(name, fill(lua.create_table()?, &format!("{name}."), bindings)?)?;
    }
    globals.set("memory", lua.create_table()?)?;
    context.bot.set("__index", fill(lua.create_table()?, "bot:", bots::METHODS)?)?;
    context.handle.set("__index", fill(lua.create_table()?, "handle:", tasks::HANDLE)?)?;

    lua.set_named_registry_value("tostring", globals.get::<Function>("tostring")?)?;
    let seed = context.session.borrow().sources.seed as i64;
    globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(seed)?;
    let internals = record!(lua, vector = &context.vector, bot = &context.bot, handle = &context.handle)?;
    let internals = fill(internals, "", &[tasks::INTERNALS, system::INTERNALS].concat())?;
    for (name, source) in RUNTIME {
        compile(lua, &format!("{OWN_CHUNK}{name}"), source)?.call::<()>(&internals)?;
    }
    lua.set_named_registry_value("evaluate", internals.get::<Function>("evaluate")?)
}
