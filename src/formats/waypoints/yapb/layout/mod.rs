//! Laying nodes out for YaPB's bots, which run straight at a node, and know only walks and jumps.
//!
//! A [`Layout`] is the nodes so far. `floor` spreads them and links the walks, `crossings` chooses the other
//! links, for which `chains` and `jumps` make the nodes. `objectives` marks the goals, `pruning` removes what is of no use, and
//! `finishing` fits the whole to the file's limits.

mod chains;
mod crossings;
mod finishing;
mod floor;
mod ground;
mod jumps;
mod objectives;
mod points;
mod pruning;

pub use crossings::{Crossing, add_crossings};
pub use finishing::{flag_no_hostage, limit_links, to_nodes};
pub use floor::{cover_floor, follow_walks};
pub use ground::Ground;
pub use jumps::lands_at;
pub use objectives::mark_objectives;
pub use points::{Edge, EdgeKind, Layout, Point};
pub use pruning::{keep_connected, link_back_to_spawns, remove_perches, restore_needed};
