//! Where a level's movers are, what they are doing, and who may use them. Start at [`FixtureStates`].

mod mover_state;
mod report;
mod states;

pub use mover_state::{FixtureState, MoverState, Phase};
pub use states::{FixtureEvent, FixtureStates, Influence, User};
