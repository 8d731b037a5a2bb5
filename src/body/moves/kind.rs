//! What each kind of link says about itself, so that other code can treat all kinds alike.

use super::follow::Steer;
use super::leg::{Leg, Move, Proof};
use crate::body::obstacle::Blocked;
use crate::body::physics::Physics;
use crate::geometry::{Aabb, Vec3, horizontal_distance};
use crate::level::Contents;

/// Body widths: how far from a fixture a link through it may start or end.
pub(super) const MAX_APPROACH: f64 = 10.0;
/// Body widths: how far from a fixture a link through it is best started or ended.
pub const STAND_OFF: f64 = 1.5;

pub(super) struct Kind {
    /// The name in files and scripts.
    pub name: &'static str,
    /// Makes a move from the parameters that this kind uses. `None` if it needs an aim point and has none.
    pub from_params: fn(MoveParams) -> Option<Move>,
    pub flags: Flags,
    /// Proves a leg. It is given a level with no obstructions, and this `Kind`.
    pub prove: fn(&Physics, Leg, &Kind) -> Result<Proof, Blocked>,
    pub steer: Steer,
    /// The hazards that the body may enter. Water counts only for a body that can swim.
    pub hazards: Contents,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(super) struct Flags: u8 {
        /// The body keeps to the line between the leg's ends, and may run on into the next leg.
        const STRAIGHT = 1;
        /// The move uses no fixture, water or script.
        const ON_FOOT = 2;
        /// A proof has to simulate the level's movers.
        const USES_MOVERS = 4;
        /// The body halts at the end of the leg before.
        const STARTS_AT_REST = 8;
        /// The body may start crouched.
        const CROUCHES = 16;
        /// The body may stand on a platform.
        const RIDES = 32;
    }
}

/// The parameters of a move of any kind, as a file gives them. [`Move`]'s methods explain them.
#[derive(Clone, Copy)]
pub struct MoveParams {
    pub speed_share: f64,
    pub run_up: f64,
    pub aim_point: Option<Vec3>,
    pub coast: f64,
    pub tucks: bool,
}

/// A place in a level where links may be. The survey, which knows the floors, picks their ends.
pub enum Site {
    /// Links run into `bounds` from the floors beside it, and end within `spread` of the body's flight.
    Trigger { bounds: Aabb, movement: Move, spread: f64 },
    /// Links join the floors at different heights beside this box.
    Shaft(Aabb),
    /// Links join the floors beside each of these boxes, at which a deck stops, to each other.
    Stops(Vec<Aabb>),
    /// This leg is a link if its move is the easiest between its ends.
    Leg(Leg),
    /// Links join each of `spots` to its neighbours, and to the floors in `shores`.
    Spots { spots: Vec<Vec3>, shores: Vec<Shore>, movement: Move },
}

/// A box whose floors are sampled `spacing` apart.
pub struct Shore {
    pub bounds: Aabb,
    pub spacing: f64,
}

/// Whether a link through a fixture may start or end at `pos`.
pub(super) fn is_near(physics: &Physics, fixture: Aabb, pos: Vec3) -> bool {
    horizontal_distance(pos, pos.clamp(fixture.min, fixture.max)) <= MAX_APPROACH * physics.class.size()
}
