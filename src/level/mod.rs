//! A level: what is solid, what moves, and its named places. Start with [`Level`].
//!
//! - [`Collision`] is the trait for static geometry. `solids`, `clip_hull`, `tiles` and `terrain` implement
//!   it, and `collision_world` adds the `obstructions` that are placed at run time.
//! - `spans` rasterizes that geometry into columns, as Recast's heightfield does. Navigation starts there.
//! - `closed_solids` says what is inside a mesh. `pieces` finds the mesh's closed surfaces, each a `shell`.
//! - `cost_layers` are the patches of dear ground that scripts add.
//! - `fixtures` has the parts that carry a body or move out of its way.

mod clip_hull;
mod closed_solids;
#[cfg(test)]
mod closed_solids_tests;
mod collision;
mod collision_world;
mod contents;
mod cost_layer;
mod cost_layers;
mod faces;
mod fixtures;
mod hull;
#[expect(clippy::module_inception, reason = "the file is named for its type")]
mod level;
mod obstructions;
mod patch;
mod pieces;
mod place;
mod room;
mod shell;
mod solids;
mod spans;
mod terrain;
#[cfg(test)]
mod tests;
mod tile_map;
mod tiles;
mod tiles_with_fixtures;
mod unique_names;
mod viewshed;

pub use clip_hull::{ClipHull, Expanded};
pub use collision::{Collision, NearSolid};
pub use contents::Contents;
pub use cost_layer::{CostLayer, PatchId};
pub use cost_layers::{LayerId, LayerSet};
pub use faces::{RenderTriangle, horizontal_quad, merge_runs};
pub use fixtures::{
    Activation, Fixture, FixtureId, FixtureSet, Fixtures, Hurt, JumpPad, Label, Launch, MAX_FIXTURES,
};
pub use fixtures::{Motion, Mover, MoverKind, Part, Pose, Region, Target, Teleporter, Volume};
pub use hull::Hull;
pub use level::{Game, Level};
pub use obstructions::{Obstruction, ObstructionId, Obstructions, Paint};
pub use patch::{FORBIDDING_COST, Patch};
pub use place::{Place, with_unique_names};
pub use room::{Room, RoomError, ZoneShape};
pub use solids::{Solid, Solids};
pub use spans::{Span, Spans};
pub use terrain::Terrain;
pub use tile_map::{TileBlocker, TileMap};
pub use tiles::FlatTiles;
pub use tiles_with_fixtures::TilesWithFixtures;
pub use viewshed::Viewshed;
