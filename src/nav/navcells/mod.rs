//! Navcells: the floors on which a class can stand, several to a column. Start at [`Navcells`].
//!
//! The grid is made of them, and they speed up the exact test of a straight walk, [`Navcells::walk_line`].

mod building;
mod floors;
mod obstructed_legs;
mod route_end;
mod string_pull;
#[cfg(test)]
mod tests;
mod walking;

pub use floors::{Floor, FloorId, Floors, TooLargeError};
pub use route_end::RouteEnd;
pub use string_pull::string_pull;
pub use walking::Navcells;
