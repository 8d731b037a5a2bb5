//! The list of the kinds of link, and the choice among them.
//!
//! A proof outlasts any obstruction, so it is made as if there were none.

use super::custom::CustomKindError;
use super::follow::LegFollower;
use super::kind::{Flags, Kind, MoveParams, Site};
use super::leg::{Leg, Move, Proof};
use super::trial::Trial;
use super::{
    button, crouch, custom, door, drop, hurt, jump, ladder, lift, margin, pad, platform, swim, teleport, walk,
};
use crate::body::obstacle::{Blocked, Obstacle};
use crate::body::physics::{Body, Physics};
use crate::geometry::{Aabb, Vec2, Vec3, bounds_of};

/// In the order in which reports and legends list them.
const BUILT_IN: &[Kind] = &[
    walk::KIND,
    drop::KIND,
    jump::KIND,
    pad::KIND,
    teleport::KIND,
    ladder::KIND,
    swim::KIND,
    lift::KIND,
    door::KIND,
    crouch::KIND,
    platform::KIND,
    button::KIND,
    door::BREAK,
    hurt::KIND,
];

fn find_kind(movement: Move) -> &'static Kind {
    match movement {
        Move::Walk => &walk::KIND,
        Move::Drop { .. } => &drop::KIND,
        Move::Jump { .. } => &jump::KIND,
        Move::Pad { .. } => &pad::KIND,
        Move::Teleport { .. } => &teleport::KIND,
        Move::Ladder { .. } => &ladder::KIND,
        Move::Swim => &swim::KIND,
        Move::Lift { .. } => &lift::KIND,
        Move::Door => &door::KIND,
        Move::Crouch => &crouch::KIND,
        Move::Platform { .. } => &platform::KIND,
        Move::Button { .. } => &button::KIND,
        Move::Break => &door::BREAK,
        Move::Hurt => &hurt::KIND,
        Move::Custom(_) => &custom::KIND,
    }
}

/// Every place in the level where a link through a fixture or water may be.
pub fn sites(physics: &Physics) -> Vec<Site> {
    let finders =
        [pad::sites, teleport::sites, lift::sites, platform::sites, ladder::sites, door::sites, swim::sites];
    finders.into_iter().flat_map(|find| find(physics)).collect()
}

/// Proves the easiest move from one standing spot to another: straight, or else through one fixture.
pub fn prove(physics: &Physics, from: Vec3, to: Vec3) -> Result<Proof, Blocked> {
    prove_straight(physics, from, to).or_else(|blocked| prove_by_fixture(physics, from, to).ok_or(blocked))
}

/// Proves the easiest move along the straight line from one standing spot to another.
pub fn prove_straight(physics: &Physics, from: Vec3, to: Vec3) -> Result<Proof, Blocked> {
    let physics = &physics.unobstructed();
    let scout = drop::scout(physics, from, to);
    let finders = [
        walk::candidates,
        drop::candidates,
        door::candidates,
        crouch::candidates,
        jump::candidates,
        swim::candidates,
        hurt::candidates,
    ];
    let mut first_failure = scout.failure(physics);
    // A flight with no margin stands only if no other of its kind has one.
    let mut narrow: Option<Proof> = None;
    for movement in finders.into_iter().flat_map(|find| find(physics, &scout)) {
        if narrow.is_some_and(|proof| proof.movement.kind() != movement.kind()) {
            break;
        }
        match prove_with_surcharge(physics, Leg { from, to, movement }) {
            Ok((proof, 0.0)) => return Ok(proof),
            Ok((proof, _)) => narrow = narrow.filter(|it| it.seconds <= proof.seconds).or(Some(proof)),
            Err(blocked) => first_failure = first_failure.or(Some(blocked)),
        }
    }
    narrow.ok_or(first_failure.unwrap_or(Blocked { obstacle: Obstacle::Wall, pos: from }))
}

/// Proves a move from one standing spot to another through one fixture near them.
pub fn prove_by_fixture(physics: &Physics, from: Vec3, to: Vec3) -> Option<Proof> {
    let physics = &physics.unobstructed();
    lift::prove_between(physics, from, to)
        .or_else(|| platform::prove_between(physics, from, to))
        .or_else(|| ladder::prove_between(physics, from, to))
        .or_else(|| pad::prove_through_any(physics, from, to, physics.triggers()))
}

/// Proves a leg whose move is already chosen.
pub fn prove_leg(physics: &Physics, leg: Leg) -> Result<Proof, Blocked> {
    Ok(prove_with_surcharge(&physics.unobstructed(), leg)?.0)
}

/// Also gives the part of the cost that is for want of a margin.
fn prove_with_surcharge(physics: &Physics, leg: Leg) -> Result<(Proof, f64), Blocked> {
    let kind = find_kind(leg.movement);
    let proof = (kind.prove)(physics, leg, kind)?;
    let surcharge = margin::surcharge(physics, leg, kind);
    Ok((proof.plus(surcharge), surcharge))
}

/// Where a body is at each tick of a leg that it starts from rest.
pub fn trajectory(physics: &Physics, leg: Leg) -> Vec<Vec3> {
    let mut positions = vec![leg.from];
    let (kind, body) = (find_kind(leg.movement), Body::standing(leg.from));
    Trial::run_from(&physics.unobstructed(), leg, kind, body, 0.0, |pos| positions.push(pos));
    positions
}

impl Move {
    /// The names of the built-in kinds.
    pub const KINDS: [&str; BUILT_IN.len()] = {
        let mut names = [""; BUILT_IN.len()];
        let mut index = 0;
        while index < names.len() {
            names[index] = BUILT_IN[index].name;
            index += 1;
        }
        names
    };

    /// The name of the move's kind.
    pub fn kind(self) -> &'static str {
        if let Self::Custom(name) = self { name } else { find_kind(self).name }
    }

    /// Whether the move uses no fixture, water or script.
    pub fn is_on_foot(self) -> bool {
        find_kind(self).flags.contains(Flags::ON_FOOT)
    }

    /// Whether the move goes through the air, from one floor to another.
    pub fn is_flight(self) -> bool {
        matches!(self, Self::Drop { .. } | Self::Jump { .. } | Self::Pad { .. } | Self::Teleport { .. })
    }

    /// A move of a built-in kind. `None` if there is no such kind, or it needs an aim point and has none.
    pub fn built_in(name: &str, params: MoveParams) -> Option<Self> {
        let kind = BUILT_IN.iter().find(|kind| kind.name == name)?;
        (kind.from_params)(params)
    }

    /// Whether a kind of link has this name: a built-in one, or one that a script or a file has named.
    pub fn is_kind(name: &str) -> bool {
        Self::KINDS.contains(&name) || custom::is_known(name)
    }

    /// A move of a script's own kind.
    pub fn custom(name: &str) -> Result<Self, CustomKindError> {
        custom::named(name, &Self::KINDS)
    }

    /// A move of any kind, with default parameters and the leg's `start` as its aim point.
    pub fn from_kind(name: &str, start: Vec3) -> Result<Self, CustomKindError> {
        let params =
            MoveParams { speed_share: 1.0, run_up: 0.0, aim_point: Some(start), coast: 0.0, tucks: false };
        Self::built_in(name, params).map_or_else(|| Self::custom(name), Ok)
    }
}

impl LegFollower {
    /// Starts to follow a leg. The body runs on into the `next` leg if both kinds allow it.
    pub fn new(physics: &Physics, body: &Body, leg: Leg, next: Option<&Leg>) -> Self {
        let kind = find_kind(leg.movement);
        let mut follower = Self::steered_by(kind.steer, body, leg);
        if let Some(next) = next
            && kind.flags.contains(Flags::STRAIGHT)
            && !find_kind(next.movement).flags.contains(Flags::STARTS_AT_REST)
        {
            follower.run_on_into(physics, next, |physics, leg, body| {
                Trial::run(physics, leg, find_kind(leg.movement), body).outcome.is_ok()
            });
        }
        follower
    }
}

impl Physics {
    /// The box that a body's middle keeps to on a leg, as seen from above.
    pub fn leg_bounds(&self, leg: &Leg) -> [Vec2; 2] {
        let exit = match leg.movement {
            Move::Teleport { aim_point, .. } => self.teleporter_exit(aim_point),
            _ => None,
        };
        bounds_of(&[leg.from, leg.aim(), exit.unwrap_or(leg.to), leg.to].map(Vec3::truncate))
    }

    /// Each jump pad and teleporter, with the move that runs into it and never steers.
    pub fn triggers(&self) -> impl Iterator<Item = (Aabb, Move)> {
        pad::triggers(self).chain(teleport::triggers(self))
    }
}
