//! Bots, and how they carry out orders.
//!
//! Start at `bot.rs`. An [`Order`] becomes a [`Journey`], which makes a plan (`plan.rs`, `flow_plan.rs`) and
//! follows it. `movement.rs` steps the body, and [`crowd`] is what bots do to each other.

mod bot;
mod context;
pub mod crowd;
mod detour;
mod external_body;
mod flow_plan;
mod journey;
mod movement;
mod order;
mod plan;
mod push_recovery;
mod route_follower;
mod setbacks;
#[cfg(test)]
mod tests;

pub use bot::Bot;
pub use context::{BotContext, FollowTarget};
pub use external_body::{BodyState, ExternalIntent};
pub use journey::Journey;
pub use order::{BotEvent, BotId, Goal, Order, Status, Via};
