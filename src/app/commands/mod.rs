//! What can be asked of a world: each command is a typed request and a typed answer, checked here.
//!
//! Lua, Rust, the protocol, the viewer and the command line only translate. Lua and the protocol read a
//! request's options by serde, so a new field in one of these structs is an option in both, and in Rust.

pub mod bots;
pub mod checks;
pub mod costs;
pub mod editing;
pub mod fixtures;
pub mod formations;
pub mod obstructions;
pub mod options;
pub mod queries;
pub mod route_answer;
pub mod routing;
pub mod stepping;
pub mod target;
