//! Making a waypoint graph and judging it.
//!
//! `scripts/recorder.lua` and `scripts/generator.lua` decide where waypoints go. These are the tools that they call.

pub mod bridge;
pub mod check;
pub mod edit;
pub mod explain;
pub mod linking;
pub mod paving;
pub mod proofs;
pub mod prune;
pub mod survey;
pub mod trim;
