//! A platform: a ride on a mover that goes round and round, such as a ferry, a train or a bobbing block.

use super::kind::{Kind, Site, is_near};
use super::leg::{Leg, Move, Proof};
use super::trial::Trial;
use super::{lift, ride};
use crate::body::obstacle::{Blocked, Obstacle};
use crate::body::physics::{Body, Physics};
use crate::geometry::{Aabb, Vec3, round_to};
use crate::level::Mover;

pub(super) const KIND: Kind = Kind {
    name: "platform",
    from_params: |params| Some(Move::Platform { aim_point: params.aim_point? }),
    prove,
    ..lift::KIND
};

/// A ride is tried from this many times in the platform's round.
const STARTS: u32 = 8;
/// Links are sought at no more than this many of a platform's stops.
const MAX_STOPS: usize = 12;

fn platforms(physics: &Physics) -> impl Iterator<Item = &Mover> {
    ride::decks(physics).map(|(_, mover)| mover).filter(|mover| mover.is_looped())
}

pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let site = |platform: &Mover| {
        let part = &platform.parts[0];
        let Aabb { min, max } = part.shape.bounds;
        let deck = Aabb { min: min.with_z(part.shape.top_center().z), max };
        let stops = part.motion.stops();
        let chosen = stops.iter().step_by(stops.len().div_ceil(MAX_STOPS));
        Site::Stops(chosen.map(|&progress| deck.shifted(part.motion.pose(progress).offset)).collect())
    };
    platforms(physics).map(site).collect()
}

pub(super) fn prove_between(physics: &Physics, from: Vec3, to: Vec3) -> Option<Proof> {
    platforms(physics)
        .filter(|it| is_near(physics, it.swept, from) && is_near(physics, it.swept, to))
        .find_map(|platform| {
            let deck = &platform.parts[0].shape;
            let (center, inner) =
                (deck.top_center(), deck.bounds.expanded(Vec3::splat(-physics.class.size())));
            let nearest =
                (from - ride::dock(platform, from)).max(inner.min.min(center)).min(inner.max.max(center));
            let aim_point = physics.class.round_position(nearest.with_z(deck.top_at(nearest.truncate())?));
            prove(physics, Leg { from, to, movement: Move::Platform { aim_point } }, &KIND).ok()
        })
}

/// The body has to arrive whenever it sets out. The cost is the mean time.
fn prove(physics: &Physics, leg: Leg, kind: &Kind) -> Result<Proof, Blocked> {
    let no_platform = Blocked { obstacle: Obstacle::Drop(None), pos: leg.from };
    let id = *physics.fixtures_on(&leg).first().ok_or(no_platform)?;
    let period = physics.level.fixtures.movers[id.0].travel_time;
    let mut total = 0.0;
    for start in 0..STARTS {
        let seconds = period * f64::from(start) / f64::from(STARTS);
        total += Trial::run_from(physics, leg, kind, Body::standing(leg.from), seconds, |_| {}).cost()?;
    }
    Ok(Proof { movement: leg.movement, seconds: round_to(total / f64::from(STARTS), 3) })
}
