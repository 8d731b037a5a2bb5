//! One class's waypoint graph, and routes over it.
//!
//! [`Graph`] stores the waypoints and links. [`Router`] answers queries, and is where to start.
//! The tools that edit a graph are in [`crate::authoring`].

mod alternatives;
mod blocked_links;
mod buttons;
mod cache;
mod compact;
mod connections;
mod ends;
mod floor_routes;
mod graph;
mod history;
mod landmarks;
mod link;
mod link_bounds;
mod link_tolls;
mod merge;
#[cfg(test)]
mod merge_tests;
mod no_route;
mod renumbering;
mod route;
mod router;
mod search;
mod smoothing;
mod store;
#[cfg(test)]
mod tests;
mod waypoint;

pub use alternatives::alternatives;
pub use cache::RouteCache;
pub use connections::{Connection, ConnectionId};
pub use floor_routes::MeshRoute;
pub use graph::{Graph, GraphDiff};
pub use link::{Cost, Link, LinkOrigin};
pub use merge::{Merged, Side, merge};
pub use no_route::{describe_gap, describe_no_route, describe_no_route_briefly, why_not_joined};
pub use renumbering::Renumbering;
pub use route::{End, Route, RouteError, RouterOptions, Stage};
pub use router::{NavSettings, Router};
pub use search::{GraphSearch, RouteFilter};
pub use smoothing::CutJudge;
pub use waypoint::{DeletedSpot, Pair, Props, UnknownWaypoint, Waypoint, WaypointId};
