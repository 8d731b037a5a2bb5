//! One class's navcells as flat layers of bits. Start at [`Zones`].
//!
//! A [`Zone`] never lies over itself, and any two of its cells that are side by side can be
//! walked between. A seam joins one zone's edge to another's, so [`Zones::step`] leads over the whole level.

mod build;
mod cell;
mod components;
mod costs;
mod erosion;
mod floor_links;
mod jump_table;
mod obstructions;
mod partition;
mod regions;
mod sweep;
#[cfg(test)]
mod tests;
mod window;
mod working_copy;
mod zone;
mod zone_set;

pub use build::too_large;
pub use cell::{Cell, DIAGONAL, GridPoint, Layer, STRAIGHT, bounding_rect, octile};
pub use costs::CostedZones;
pub use jump_table::FreeCells;
pub use sweep::{EPSILON, POINT_CLEARANCE};
pub use window::Window;
pub use working_copy::{CellMask, WorkingCopy};
pub use zone::Zone;
pub use zone_set::{CellSet, Zones};
