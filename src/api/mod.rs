//! The Rust API. All that is public here is promised. It translates to [`crate::app::commands`], and no more.

mod levels;
mod navmesh;
mod options;
#[cfg(feature = "lua")]
mod script_state;
#[cfg(feature = "lua")]
mod scripting;
#[cfg(not(feature = "lua"))]
mod scriptless;
mod world;

pub use levels::NextLevel;
pub use navmesh::Walk;
pub use options::Options;
#[cfg(feature = "viewer")]
pub(crate) use world::Observer;
pub use world::World;
