//! What bots do to each other, and how those on a flow field move.
//!
//! Each tick, [`Crowd::update`] takes a copy of every [`Agent`]. A bot's [`CrowdContact`] and its
//! [`FlowFollower`] then read only that copy, so bots can be stepped in any order and on any thread.

mod agent;
mod blockers;
mod buckets;
mod contact;
mod flow_follower;
mod neighbors;
mod stuck_timer;
#[cfg(test)]
mod tests;

pub use agent::{Agent, ArrivalGroup, Role};
pub use blockers::{Blockers, slides};
pub use contact::CrowdContact;
pub use flow_follower::{FlowFollower, FlowStop};
pub use neighbors::{BATCH_SIZE, Crowd};
pub use stuck_timer::StuckTimer;
