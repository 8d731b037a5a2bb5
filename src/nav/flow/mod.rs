//! Flow fields: the way to a goal from every navcell, worked out a sector at a time as it is asked for.
//!
//! A search over the portals gives the totals at a sector's gates. Those are integrated over its cells,
//! and each cell is given a [`Beacon`] to steer for. An answer depends only on the ground and the
//! goals, never on what was asked before, so anything here may be dropped and worked out again.

mod beacon;
mod cache;
mod fields;
mod goals;
mod integration;
mod queries;
mod search;
mod sectors;
mod sheet;
mod sight;
mod spans;
mod steering;
#[cfg(test)]
mod tests;

pub use beacon::Beacon;
pub use fields::FieldCache;
pub use goals::Goals;
pub use queries::{Flow, Reading};
pub use sectors::SIDE;
pub use sight::Sight;
