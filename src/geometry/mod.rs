//! Shapes and the pure functions on them. Z is up; [`Frame`] converts on input and output.
//!
//! Start with `convex`, which sweeps a box against a solid, and `bvh`, which finds the solids to test.
//! `cell_grid` and `bit_grid` are the base of every grid.

mod aabb;
mod bit_grid;
mod bvh;
mod cell_grid;
mod convex;
mod footprint;
mod frame;
mod grid_traversal;
mod polygon;
mod polytope;
mod triangle;
mod vector;

pub use aabb::Aabb;
pub use bit_grid::{Bits, cells_of};
pub use bvh::{Bvh, FAN};
pub use cell_grid::{Cells, NEIGHBOURS, SIDES, between};
pub use convex::{Contact, Convex, Plane, clip_line, earlier_contact, earliest_contact};
pub use footprint::Footprint;
pub use frame::{Frame, amount, rounded};
pub use grid_traversal::CellWalk;
pub use polygon::{BadPolygon, Polygon};
pub use polytope::Polytope;
pub use triangle::Triangle;
pub use vector::{COORDINATE_LIMIT, Vec2, Vec3, across, is_usable, nearest_on_segment, path_length, raised};
