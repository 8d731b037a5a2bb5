//! Waypoint files: Waypost's own, and those of other programs.

pub mod foreign;
pub mod native;
pub mod nexuiz;
