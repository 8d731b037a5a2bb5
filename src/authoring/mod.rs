//! Making a waypoint graph and judging it: survey, edit, link, prune, check and explain.

mod bridge;
pub mod check;
mod edit;
mod explain;
mod linking;
mod paving;
pub mod proofs;
mod prune;
pub mod survey;
mod trim;

pub use edit::{EditError, LinkOptions};
pub use prune::PruneOptions;
