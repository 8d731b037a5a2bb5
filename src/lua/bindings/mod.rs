//! The functions that scripts call. A binding checks its arguments, calls a command or the core, and converts.
//!
//! To add a call:
//! 1. Write its function in the file for its subject, such as `routes.rs` for `waypoints.route`.
//! 2. List it in that file's `FUNCTIONS` or `METHODS`. `install.rs` puts each such table in its Lua module.
//! 3. Describe it, with an example, in `scripts/types/waypost.lua`, the source of `help` and `docs/lua.md`.
//!
//! A call that waits is also wrapped in `scripts/runtime/blocking.lua`. `CONTRIBUTING.md` says what the tests ask for.

mod body;
mod bots;
mod costs;
mod draw;
mod editing;
mod fixtures;
mod flow;
mod grid;
mod history;
mod install;
mod internals;
mod level;
mod link_kinds;
mod navmesh;
mod obstructions;
mod orders;
mod routes;
mod senses;
mod sim;
mod surveying;
mod tasks;
mod zones;

pub use install::install;
