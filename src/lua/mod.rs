//! Scripting in Lua. Start at [`Runtime`]; to add a call for scripts, see [`bindings`].
//!
//! The files form layers, and each layer uses only those before it:
//! 1. State and helpers: `access`, `budget`, `chunk`, `errors`, `loads`, `patterns`, `profile`,
//!    `reference`, `sampling`, `scheduler`, `script_lines`, `work`.
//! 2. `context`, which holds that state, and `values`, which converts to and from Lua.
//! 3. Running scripts: `tracing`, `tasks`, `events`, `activity`, `loading`, `authoring_script`.
//! 4. Calls from scripts: `call`, `args`, `request`, `bindings`.
//! 5. Calls from the host: `runtime`, `authoring`, `background`, `game_calls`, `prompt`, `reload`, `testing`.
//!
//! `scripts/runtime/` holds the parts that are written in Lua.

mod access;
mod activity;
mod args;
mod authoring;
mod authoring_script;
mod background;
mod bindings;
mod budget;
mod call;
mod chunk;
mod context;
mod errors;
mod events;
mod game_calls;
mod loading;
mod loads;
mod patterns;
mod profile;
mod prompt;
mod reference;
mod reload;
mod request;
mod runtime;
mod sampling;
mod scheduler;
mod script_lines;
mod tasks;
mod testing;
#[cfg(test)]
mod tests;
mod tracing;
mod travel;
mod values;
mod work;

pub use budget::interrupt;
pub use context::Playback;
pub use prompt::is_unfinished;
pub use reference::DEFINITIONS;
pub use reload::Reloader;
pub use runtime::Runtime;
pub use work::Generation;
