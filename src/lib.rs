//! Waypost gives game bots their sense of direction.
//!
//! The product is the `waypost` program and its Lua API. `ARCHITECTURE.md` maps the code.

// The core: no files and no Lua.
mod body;
mod bots;
mod bounded;
mod geometry;
mod grid;
mod level;
mod waypoints;
mod world;

// The edges.
mod cli;
mod formats;
mod host;
mod lua;
mod picture;
mod report;
mod session;

pub use cli::main;
