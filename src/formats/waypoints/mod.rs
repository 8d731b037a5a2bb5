//! Waypoint files: Waypost's own, and those of other programs.

pub mod native;
pub mod nexuiz;
pub mod third_party;
pub mod yapb;
