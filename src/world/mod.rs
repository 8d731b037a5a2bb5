//! All that is simulated: a level, the navigation data of each class in use, the bots, and the clock.
//!
//! Start at `world.rs`, then `tick.rs`.

mod bot_table;
mod change;

mod class_nav;
mod connections;
mod costs;
mod fixtures;
mod marches;
mod obstructions;
mod senses;
mod shut_doors;
mod stepper;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod tick;
#[expect(clippy::module_inception, reason = "the file is named for its type")]
mod world;

pub use change::{BotChange, Change};
pub use class_nav::ClassNav;
pub use fixtures::FixtureAction;
pub use world::{Snapshot, World};
