//! The fixtures that might take a body from one spot to another, and where on each it should head.

use super::leg::{Leg, Move};
use super::obstacle::Stop;
use super::physics::Physics;
use super::prove::{Proof, confirm, prove_straight};
use super::travel::{Progress, Travel};
use super::{Body, Intent};
use crate::geometry::{Aabb, SIDES, Vec3, across, raised, rounded};
use crate::level::{Drive, Mover};

/// In body widths: how far from a fixture a link through it may start, or end.
const APPROACH: f64 = 10.0;
/// Seconds after which a body that has not come to rest never will.
const LONGEST_FLIGHT: f64 = 10.0;

/// What becomes of a body that runs into a trigger and does nothing more.
pub struct Flight {
    /// Where it is on each tick from the first throw.
    pub track: Vec<Vec3>,
    /// The index of the last throw.
    last_throw: usize,
    /// Whether the track ends where it touches down.
    pub lands: bool,
}

/// The easiest way from one standing spot to another: straight, or else through one fixture.
pub fn prove(physics: &Physics, from: Vec3, to: Vec3) -> Result<Proof, Stop> {
    prove_straight(physics, from, to).or_else(|stop| prove_by_fixture(physics, from, to).ok_or(stop))
}

pub fn prove_by_fixture(physics: &Physics, from: Vec3, to: Vec3) -> Option<Proof> {
    let (fixtures, physics) = (&physics.level.fixtures, &physics.unobstructed());
    let range = APPROACH * physics.class.size();
    let is_near = |bounds: Aabb, pos: Vec3| across(pos, pos.clamp(bounds.min, bounds.max)) <= range;
    let spans = |bounds: Aabb| is_near(bounds, from) && is_near(bounds, to);

    let lifts =
        fixtures.movers.iter().filter(|mover| mover.drive == Drive::Lift && spans(mover.shape.bounds));
    let ladders = fixtures.ladders.iter().filter(|&&ladder| spans(ladder));
    let moves = lifts
        .flat_map(|lift| physics.places_on(lift, from))
        .chain(ladders.flat_map(|&ladder| physics.holds_on(ladder)));
    let carried = physics.triggers().filter(|&(bounds, _)| is_near(bounds, from));
    let carried =
        carried.filter_map(|(_, by)| prove_through(physics, from, to, by, &physics.flight(from, by)?));
    moves.filter_map(|by| confirm(physics, Leg { from, to, by }).ok()).chain(carried).next()
}

/// By way of one trigger, whose `flight` from this start is known.
pub fn prove_through(physics: &Physics, from: Vec3, to: Vec3, by: Move, flight: &Flight) -> Option<Proof> {
    flight.steerings(physics, by, to).into_iter().find_map(|by| confirm(physics, Leg { from, to, by }).ok())
}

impl Flight {
    /// Steering from the last throw on, from when the body is above the end, and not at all.
    fn steerings(&self, physics: &Physics, by: Move, to: Vec3) -> Vec<Move> {
        let arc = &self.track[self.last_throw..];
        let reach =
            physics.class.speed * (arc.len() as f64 * physics.tick + 1.0) + APPROACH * physics.class.size();
        if !arc.iter().any(|&pos| pos.z + physics.class.step >= to.z && across(pos, to) <= reach) {
            return Vec::new();
        }
        let above = arc.iter().position(|pos| pos.z >= to.z);
        let mut ticks: Vec<_> = [Some(1), above, Some(arc.len())].into_iter().flatten().collect();
        ticks.dedup();
        let with_coast = |ticks: usize| {
            let coast = rounded((self.last_throw + ticks) as f64 * physics.tick, 2);
            match by {
                Move::Teleport { via, .. } => Move::Teleport { via, coast },
                _ => Move::Pad { via: by.via().unwrap_or(to), coast },
            }
        };
        ticks.into_iter().map(with_coast).collect()
    }
}

impl Physics {
    /// Each jump pad and teleporter, with the move that runs into it and never steers.
    pub fn triggers(&self) -> impl Iterator<Item = (Aabb, Move)> {
        let (fixtures, coast) = (&self.level.fixtures, LONGEST_FLIGHT);
        let via = |bounds: Aabb| self.class.tidy(bounds.centre().with_z(bounds.min.z));
        let pads = fixtures.pads.iter().map(|pad| pad.trigger.bounds);
        let gates = fixtures.teleporters.iter().map(|gate| gate.trigger.bounds);
        let pads = pads.map(move |bounds| (bounds, Move::Pad { via: via(bounds), coast }));
        pads.chain(gates.map(move |bounds| (bounds, Move::Teleport { via: via(bounds), coast })))
    }

    /// `None` if the trigger cannot be got into from there.
    pub fn flight(&self, from: Vec3, by: Move) -> Option<Flight> {
        let mut body = Body::standing(from);
        let mut travel = Travel::new(self, &body, Leg { from, to: from, by }, None);
        for _ in 0..(LONGEST_FLIGHT / self.tick) as usize {
            let Progress::Going(intent) = travel.advance(self, &body) else { return None };
            self.step(&mut body, intent);
            if body.carried {
                return Some(self.drift(body));
            } else if self.is_dead(body.pos) {
                return None;
            }
        }
        None
    }

    /// What becomes of a body that does nothing.
    pub fn drift(&self, mut body: Body) -> Flight {
        let mut flight = Flight { track: vec![body.pos], last_throw: 0, lands: false };
        let mut throws: Vec<Vec3> = Vec::new();
        while !flight.lands
            && !self.is_dead(body.pos)
            && (flight.track.len() as f64) < LONGEST_FLIGHT / self.tick
        {
            let was_carried = body.carried;
            self.step(&mut body, Intent::default());
            if body.carried && !was_carried {
                // A pad that throws straight up catches the body again, for ever.
                let has_been_here = |there: &Vec3| there.distance(body.pos) <= 4.0 * self.class.size();
                if throws.iter().chain(&flight.track[..1]).any(has_been_here) {
                    break;
                }
                throws.push(body.pos);
            }
            flight.last_throw = if body.carried { flight.track.len() } else { flight.last_throw };
            flight.track.push(body.pos);
            flight.lands = body.grounded;
        }
        flight
    }

    /// The middle of a lift; and the nearest spot that is well on it, for a body that only has to cross a corner.
    fn places_on(&self, lift: &Mover, from: Vec3) -> [Move; 2] {
        let (deck, inner) = (lift.shape.deck(), lift.shape.bounds.grown(Vec3::splat(-self.class.size())));
        let nearest = from.max(inner.min.min(deck)).min(inner.max.max(deck)).with_z(deck.z);
        [deck, nearest].map(|via| Move::Lift { via: self.class.tidy(via) })
    }

    /// The columns in which a body touches a ladder, and has room half way up it.
    fn holds_on(&self, ladder: Aabb) -> Vec<Move> {
        let (middle, half) = (ladder.centre(), ladder.size().truncate() / 2.0);
        let beside = SIDES.into_iter().flat_map(|side| {
            [0.4, 0.9].map(|share| middle + (side.as_dvec2() * (half + share * self.hull.half.x)).extend(0.0))
        });
        let fits = |&via: &Vec3| self.level.collision.fits(&self.hull, raised(via, -self.hull.half.z));
        beside.chain([middle]).filter(fits).map(|via| Move::Ladder { via: self.class.tidy(via) }).collect()
    }
}
