//! Waypost gives game bots their sense of direction.
//!
//! Most people use the `waypost` program and its Lua API. This crate puts the same inside a game that
//! keeps its own physics: each frame, [`World::tick`] takes the bodies and gives what the bots want.
//!
//! ```
//! use waypost::{Body, NewBot, Obstruction, Options, World};
//!
//! let [a, b, c, d] = [[0.0, 0.0, 0.0], [20.0, 0.0, 0.0], [20.0, 0.0, 20.0], [0.0, 0.0, 20.0]];
//! let mut world = World::from_triangles("yard", &[[a, b, c], [a, c, d]], Options::default())?;
//! world.obstruct(Obstruction::circle([10.0, 0.0, 10.0], 3.0))?;
//!
//! let mut pos = [2.0, 0.0, 10.0];
//! let bot = world.add_bot(NewBot::at(pos))?;
//! world.head_for(bot, Some([18.0, 0.0, 10.0]))?;
//! for _ in 0..200 {
//!     let intents = world.tick(0.03, &[Body::new(bot, pos)])?;
//!     pos = [0, 1, 2].map(|axis| pos[axis] + intents[0].velocity[axis] * 0.03);
//! }
//! assert!((pos[0] - 18.0).abs() < 0.1);
//! # Ok::<(), waypost::Error>(())
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | None | Levels, waypoint files, routes, bots and obstructions |
//! | `lua` | Scripts, recording and generating. It needs a C compiler |
//! | `viewer` | The browser viewer |
//! | `cli`, the default | The `waypost` program |

#![cfg_attr(not(feature = "bench"), warn(missing_docs))]
// The parts that a smaller build keeps have items that only the program uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The core: no files and no Lua.
mod authoring;
mod body;
mod bots;
mod geometry;
mod level;
mod nav;
mod trace;
mod waypoints;
mod world;

// The edges.
mod api;
mod app;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "lua")]
mod ffi;
mod formats;
#[cfg(feature = "lua")]
mod lua;
#[cfg(feature = "lua")]
mod picture;
#[cfg(feature = "lua")]
mod protocol;
#[cfg(feature = "cli")]
mod serve;
#[cfg(feature = "viewer")]
mod viewer;

pub use api::{NextLevel, Options, Walk, World};
pub use app::commands::bots::NewBot;
pub use app::commands::checks::Point;
pub use app::commands::fixtures::{Fixture, FixturePose};
pub use app::commands::obstructions::Obstruction;
pub use app::commands::options::{Avoid, OrderOptions, RouteOptions};
pub use app::commands::stepping::{Body, Intent};
pub use app::commands::target::Target;
pub use app::report::Route;
pub use app::{Error, NoRouteCause, Progress};
pub use bots::{BotId, Via};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use level::ObstructionId;
pub use trace::MessageKind;
pub use world::FixtureAction;

#[cfg(test)]
mod testing;

/// What `benches/` and `.fuzz/` need of the internals. This is no part of the API.
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench {
    pub use crate::app::{Console, OpenMode, Session, Sources};
    pub use crate::body::Physics;
    pub use crate::bots::{Bot, Goal, Order, Status, Via};
    pub use crate::formats::fuzz;
    pub use crate::geometry::{Footprint, Vec2, Vec3};
    pub use crate::nav::costs::Costs;
    pub use crate::nav::flow::{Flow, Goals};
    pub use crate::nav::grid::zones::Window;
    pub use crate::nav::grid::{Grid, PathGoal, PathOptions};
    pub use crate::nav::mesh::{FloorSampler, MeshOptions, MeshPoint, NavMesh, Tiles};
    pub use crate::nav::navcells::Navcells;
    pub use crate::waypoints::{Link, LinkOrigin, WaypointId};
    pub use crate::world::World;

    /// For setting up and checking the work that is timed through the public API.
    pub fn session(world: &crate::World) -> std::cell::RefMut<'_, Session> {
        world.runtime.session()
    }
}
