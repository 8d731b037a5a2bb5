//! The kinds of link, a file to each: its name and parameters, how it is found, how it is proved, how
//! it is steered, and which hazards it may enter.
//!
//! Start with `leg` for the [`Move`] enum, and `jump` for a typical kind. The kinds share `follow` for
//! steering and `trial` for proofs. A new kind needs its file, a variant of [`Move`], and entries in `dispatch`.

mod dispatch;
mod fixtures_used;
mod follow;
mod forecast;
mod kind;
mod leg;
mod margin;
mod other_speeds;
mod ride;
mod trial;

mod button;
mod crouch;
mod custom;
mod door;
mod drop;
mod hurt;
mod jump;
mod ladder;
mod ladder_spots;
mod lift;
mod pad;
mod platform;
mod swim;
mod teleport;
mod walk;

pub use button::prove_press;
pub use dispatch::{prove, prove_by_fixture, prove_leg, prove_straight, sites, trajectory};
pub use follow::{FollowStatus, LegFollower};
pub use kind::{MoveParams, STAND_OFF, Shore, Site};
pub use ladder_spots::spots_under_water;
pub use leg::{Leg, Move, Proof, total_length};
pub use other_speeds::OtherSpeeds;
pub use pad::{Flight, prove_through};
pub use ride::{dock, seat_rows};
