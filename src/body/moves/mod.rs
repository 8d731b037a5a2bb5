//! The kinds of link, a file to each: its name and parameters, how it is found, how it is proved, how
//! it is steered, and which hazards it may enter.
//!
//! Start with `leg` for the [`Move`] enum, and `jump` for a typical kind. The kinds share `follow` for
//! steering and `trial` for proofs. A new kind needs its file, a variant of [`Move`], and entries in `dispatch`.

mod dispatch;
mod follow;
mod kind;
mod leg;
mod other_speeds;
mod trial;

mod custom;
mod door;
mod drop;
mod jump;
mod ladder;
mod lift;
mod pad;
mod swim;
mod teleport;
mod walk;

pub use dispatch::{prove, prove_by_fixture, prove_leg, prove_straight, sites, trajectory};
pub use follow::{FollowStatus, LegFollower};
pub use kind::{MoveParams, STAND_OFF, Shore, Site};
pub use leg::{Leg, Move, Proof, total_length};
pub use other_speeds::OtherSpeeds;
pub use pad::{Flight, prove_through};
