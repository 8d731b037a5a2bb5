//! Bots, and how they carry out orders.
//!
//! Start at `bot.rs`. An [`Order`] becomes a [`Journey`], which is given a plan (`planner.rs`, `flow_plan.rs`) and follows
//! it (`corridor.rs`, `flow_follower.rs`). [`crowd`] takes a bot round the others, `progress.rs` judges whether it is
//! stuck, and `movement.rs` steps its body.

mod bot;
mod context;
mod corridor;
pub mod crowd;
mod errand;
mod external_body;
mod flow_follower;
mod flow_plan;
mod formation;
mod gait;
mod given_route;
mod ground;
mod journey;
mod march;
mod momentum;
mod movement;
mod order;
mod plan;
mod plan_budget;
mod planner;
mod planning;
mod posture;
mod prefetch;
mod progress;
mod reason;
mod reporting;
mod rescue;
mod route_follower;
mod scripted;
mod setbacks;
#[cfg(test)]
mod tests;
mod traversal;
mod walker;
mod way_out;

pub use bot::Bot;
pub use context::{BotContext, FollowTarget};
pub use external_body::{BodyState, ExternalIntent};
pub use flow_follower::FieldQuery;
pub use formation::{File, Formation, Layout, Member};
pub use gait::Gaze;
pub use journey::Journey;
pub use march::{March, Marcher, price_steps};
pub use order::{AlongKind, BotEvent, BotId, Goal, Order, Status, Via};
pub use plan::FixtureChange;
pub use plan_budget::{PlanBudget, Urgency};
pub use reason::{PlanCause, Reason};
pub use reporting::Hindrance;
