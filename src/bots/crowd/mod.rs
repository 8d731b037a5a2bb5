//! What bots do to each other, by whatever means they travel. Start at [`Avoidance`].
//!
//! Each tick, [`Crowd::update`] takes a copy of every [`Agent`]. Bots then read only that copy, so they can be
//! stepped in any order and on any thread. [`grant_turns`] lets them onto links one after another.

mod agent;
mod avoidance;
mod blockers;
mod buckets;
mod claim;
mod contact;
mod neighbors;
mod right_of_way;
#[cfg(test)]
mod tests;
mod turns;
mod way_round;
mod wish;

pub use agent::{Agent, ArrivalGroup, Role};
pub use avoidance::{Avoidance, Halt, Steering};
pub use blockers::Blockers;
pub use claim::Claim;
pub use contact::Contact;
pub use neighbors::{Crowd, Neighbors};
pub use turns::{Turn, TurnRequest, TurnState, grant_turns, queue_distance};
pub use wish::{Priority, Wish};
