//! One class's navmesh: convex polygons, in tiles, of where the body's center can be. Start at [`NavMesh`].
//!
//! - Building a tile: `grown`, `facets`, `storeys`, `outline` and `heights` make its `layer`s, once. `polygons`,
//!   `decompose` and `portals` cut those into polygons, and again when an obstruction changes. `tiles` keeps them.
//! - Local questions: `locate`, `raycast` and `ground`.
//! - Off-mesh `links`: from `ledges`, and `crossings` through fixtures and `passages`. `presses` are where buttons are worked from.
//! - Paths: `search` finds a `corridor`, `funnel` pulls it taut, and `swing` moves its unsafe corners.
//!   `reach` finds a `closure` that shows that there is none, and `cut_off` has one ready for most such goals.
//! - `flood` gives the distances by travel to all the floor round a point, and `viewshed` the floor that is seen from one.
//! - Costs: `tolls` prices a leg, `cost_map` has the points at which a search may bend, and `straighten` tidies its way.
//!   `skirting` bends a single walk with no search.

mod closure;
mod corridor;
mod cost_map;
mod crossings;
mod cut_off;
mod decompose;
mod facets;
mod flood;
mod funnel;
mod ground;
mod grown;
mod heights;
mod islands;
mod layer;
mod ledges;
mod links;
mod locate;
mod navmesh;
mod outline;
mod passages;
mod path;
mod polygons;
mod portals;
mod presses;
mod raycast;
mod reach;
mod search;
mod skirting;
mod slope;
mod spots;
mod storeys;
mod straighten;
mod swing;
#[cfg(test)]
mod tests;
mod tiles;
mod tiling;
mod tolls;
mod viewshed;
mod wireframe;

pub use closure::ClosureId;
pub use crossings::Crossing;
pub use flood::Flood;
pub use ground::GroundTracer;
pub use islands::{FloorSampler, Islands};
pub use ledges::find_leaps;
pub use links::{DROP_PENALTY, JUMP_PENALTY, Link, LinkKinds, Network};
pub use locate::MeshPoint;
pub use navmesh::{MeshOptions, NavMesh};
pub use path::{MeshError, MeshPath};
pub use portals::PolygonId;
pub use straighten::ROUNDING;
pub use tiles::Tiles;
pub use tolls::bounds_of_legs;
pub use wireframe::Wireframe;
