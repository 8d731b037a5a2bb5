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

#[cfg(test)]
mod testing;

/// What `benches/` needs of the internals. This is no part of the API.
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench {
    pub use crate::geometry::Vec3;
    pub use crate::session::{Console, Purpose, Session, Sources};
    pub use crate::waypoints::{End, Link, Origin, RouteOptions, WaypointId};
}
