//! The world in a browser. The page in `page/` only draws what it is sent, and sends what is pressed.
//!
//! Start at [`Viewer`]. Requests go through [`state`], and [`publisher`] makes the messages that go back.
//! Everything but [`server`] and the drawing of [`layers`] and of a [`section`] runs on the world's thread, between ticks.

mod bots;
mod cells;
mod costs;
mod coverage;
mod draw_list;
mod editing;
mod embedded;
mod followed;
mod layers;
mod legs;
mod navmesh;
mod outbox;
mod publisher;
mod request;
mod route;
mod scenery;
mod section;
mod server;
mod state;
mod tabs;
mod timeline;
mod walker;
mod waypoints;

pub use server::ViewerEvent;
pub use state::{ViewerOptions, WorldKind};
pub use tabs::Viewer;
