//! Shapes and the pure functions on them. Z is up; [`Frame`] converts on input and output.
//!
//! Start with `convex`, which sweeps a box against a solid, and `bvh`, which finds the solids to test.
//! `cell_grid` and `bit_grid` are the base of every grid.

mod aabb;
mod bit_grid;
mod bvh;
mod cell_grid;
mod convex;
mod convex_polygon;
mod footprint;
mod frame;
mod grid_traversal;
mod holes;
mod polygon;
mod polytope;
mod sort;
mod triangle;
mod union;
mod vector;

pub use aabb::Aabb;
pub use bit_grid::{BitGrid, cells_in_word};
pub use bvh::{Bvh, MAX_PACKET_RAYS};
pub use cell_grid::{CARDINALS, CellGrid, NEIGHBORS, cells_in_rect};
pub use convex::{Contact, Convex, NOISE_SHARE, Plane, clip_line, earlier_contact, earliest_contact};
pub use convex_polygon::{
    ConvexPolygon, HalfPlane, bounds_of, bounds_overlap, contains, edges_of, nearest_on_edge,
};
pub use footprint::Footprint;
pub use frame::{Frame, round_for_display, round_to};
pub use grid_traversal::GridTraversal;
pub use holes::Holes;
pub use polygon::{Polygon, PolygonError};
pub use polytope::Polytope;
pub use sort::SortByNumber;
pub use triangle::Triangle;
pub use union::union_outline;
pub use vector::{
    MAX_COORDINATE, NEAR_ZERO, Vec2, Vec3, horizontal_distance, is_valid_position, nearest_on_segment,
    offset_up, path_length,
};
