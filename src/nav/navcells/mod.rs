//! Navcells: the floors on which a class can stand, several to a column. Start at [`Navcells`].
//!
//! Queries use navcells instead of simulating a body: a straight line ([`Navcells::walk_line`]), or a
//! [`Flood`] where no straight line will do.

mod building;
mod flood;
mod floors;
mod legs;
#[cfg(test)]
mod tests;
mod walking;

pub use flood::{Flood, RouteEnd, StepKind};
pub use floors::{Floor, FloorId, Floors, TooLargeError};
pub use legs::string_pull;
pub use walking::Navcells;
