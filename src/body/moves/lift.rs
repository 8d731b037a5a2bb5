//! A lift: a ride on a mover that goes out and comes back when it is set going.

use super::kind::{Flags, Kind, Site, is_near};
use super::leg::{Leg, Move, Proof};
use super::{ride, trial};
use crate::body::physics::Physics;
use crate::geometry::{Aabb, Vec3};
use crate::level::{Activation, FixtureId, Mover, MoverKind};

pub(super) const KIND: Kind = Kind {
    name: "lift",
    from_params: |params| Some(Move::Lift { aim_point: params.aim_point? }),
    flags: Flags::USES_MOVERS.union(Flags::STARTS_AT_REST).union(Flags::RIDES),
    prove: trial::prove,
    steer: ride::steer,
    hazards: ride::HAZARDS,
};

/// An ordinary door has a deck too, but no room over it.
fn lifts(physics: &Physics) -> impl Iterator<Item = (FixtureId, &Mover)> {
    let has_room = |lift: &Mover| {
        let part = &lift.parts[0];
        [0.0, 1.0].iter().all(|&progress| {
            let deck = part.shape.top_center() + part.motion.pose(progress).offset;
            physics.has_room_at(deck + Vec3::Z * physics.class.step)
        })
    };
    ride::decks(physics)
        .filter(move |(_, lift)| !lift.is_looped() && (lift.kind == MoverKind::Lift || has_room(lift)))
}

pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let site = |(_, lift): (_, &Mover)| {
        let part = &lift.parts[0];
        let Aabb { min, max } = part.shape.bounds;
        let deck = Aabb { min: min.with_z(part.shape.top_center().z), max };
        let travel = part.motion.pose(1.0).offset;
        if travel.truncate().length() < physics.class.size() {
            Site::Shaft(deck.union(deck.shifted(travel)))
        } else {
            Site::Stops(vec![deck, deck.shifted(travel)])
        }
    };
    lifts(physics).map(site).collect()
}

/// A ride at the lift's center; one at the nearest spot well on it, for a body that only crosses a corner; and one against each
/// button that is worked by touch.
fn candidates(physics: &Physics, id: FixtureId, from: Vec3) -> Vec<Move> {
    let fixtures = &physics.level.fixtures;
    let deck = &fixtures.movers[id.0].parts[0].shape;
    let center = deck.top_center();
    let nearest = |point: Vec3, inset: f64| {
        let inner = deck.bounds.expanded(Vec3::splat(-inset));
        point.max(inner.min.min(center)).min(inner.max.max(center)).with_z(center.z)
    };
    let buttons = fixtures.openers(id).into_iter().map(|opener| &fixtures.movers[opener.id.0]);
    let by_buttons = buttons
        .filter(|it| it.activation == Activation::Touch)
        .map(|it| nearest(it.bounds.center(), physics.class.width / 4.0));
    let spots = [center, nearest(from, physics.class.size())].into_iter().chain(by_buttons);
    spots.map(|spot| Move::Lift { aim_point: physics.class.round_position(spot) }).collect()
}

pub(super) fn prove_between(physics: &Physics, from: Vec3, to: Vec3) -> Option<Proof> {
    let near = lifts(physics)
        .filter(|(_, lift)| is_near(physics, lift.swept, from) && is_near(physics, lift.swept, to));
    let mut legs: Vec<_> = near
        .flat_map(|(id, _)| {
            candidates(physics, id, from).into_iter().map(move |movement| (id, Leg { from, to, movement }))
        })
        .collect();
    // A ride that needs no errand to a button is better.
    legs.sort_by_key(|(id, leg)| physics.needs_press(*id, leg));
    legs.into_iter().find_map(|(_, leg)| trial::prove(physics, leg, &KIND).ok())
}
