//! Flow fields: the path to a goal from every navcell, computed a sector at a time as it is asked for.
//! Start at [`Flow`].
//!
//! A search over the portals gives the total cost to the goal at each of a sector's portal nodes. Those
//! totals are integrated over the sector's cells, and each cell gets a [`SteerTarget`]. An answer depends
//! only on the ground and the goals, never on earlier queries, so anything here may be dropped and recomputed.

mod boundary;
mod entrances;
mod field_cache;
mod goals;
mod integration;
mod lru_cache;
mod portal_search;
mod queries;
mod sector_field;
mod sectors;
mod steer_target;
#[cfg(test)]
mod tests;

pub use boundary::LineOfSight;
pub use field_cache::{FieldCache, FieldId};
pub use goals::Goals;
pub use integration::BLOCK_SIDE;
pub use queries::{Flow, FlowSample};
pub use steer_target::SteerTarget;
