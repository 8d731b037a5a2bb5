//! Where a class can be, and the ways over it that need no waypoints.

pub mod flow;
pub mod frontier;
pub mod grid;
pub mod navcells;
