//! The links that are no plain walks. Each is added if it saves enough of the way.

use super::chains::{Chain, MERGE_RANGE, afloat, fall_damage};
use super::ground::Ground;
use super::points::Layout;
use crate::body::{Leg, Move, prove_leg};
use crate::geometry::{SortByNumber, Vec3, horizontal_distance};

/// How far from the edge the ends of a drop or a jump are at most.
const LEAP_MARGIN: f64 = 48.0;

/// One of the graph's links.
pub struct Crossing {
    pub leg: Leg,
    /// Whether somebody asked for it, so that it is added however little it saves.
    pub is_wanted: bool,
}

/// Adds the crossings that are worth having. Gives those that YaPB's bots cannot follow.
pub fn add_crossings(ground: Ground, layout: &mut Layout, mut crossings: Vec<Crossing>) -> Vec<Leg> {
    for crossing in &mut crossings {
        crossing.leg = shortened(ground, crossing.leg);
    }
    crossings
        .sort_by_key(|it| (!it.is_wanted, threshold(it.leg.movement).1.to_bits(), it.leg.length().to_bits()));
    let mut lost = Vec::new();
    let mut risky = Vec::new();
    for Crossing { leg, is_wanted } in crossings {
        let (factor, extra) = threshold(leg.movement);
        if !is_wanted && is_served(ground, layout, leg, factor * leg.length() + extra) {
            continue;
        }
        match Chain::of(ground, leg) {
            Some(chain) if chain.is_risky && !is_wanted => risky.push((leg, chain)),
            Some(chain) => chain.add_to(ground, layout),
            None => lost.push(leg),
        }
    }
    risky.sort_by_number(|(leg, _)| fall_damage(ground, *leg));
    for (leg, chain) in risky {
        if !is_served(ground, layout, leg, f64::INFINITY) {
            chain.add_to(ground, layout);
        }
    }
    lost
}

/// A crossing is added if the way without it is longer than so many times its own length, and so much more.
fn threshold(movement: Move) -> (f64, f64) {
    match movement {
        Move::Door | Move::Break | Move::Teleport { .. } => (1.2, 100.0),
        Move::Ladder { .. } => (1.3, 150.0),
        Move::Drop { .. } => (1.3, 160.0),
        Move::Crouch => (1.5, 200.0),
        Move::Swim => (1.5, 250.0),
        Move::Jump { .. } => (1.5, 300.0),
        _ => (2.0, 400.0),
    }
}

fn is_served(ground: Ground, layout: &Layout, leg: Leg, limit: f64) -> bool {
    let node = |feet: Vec3| {
        let swimming = || layout.near(afloat(ground, feet), MERGE_RANGE).first().copied();
        ground.in_reach(layout, feet, 1.25 * ground.spacing).next().or_else(swimming)
    };
    let (Some(from), Some(to)) = (node(leg.from), node(leg.to)) else { return false };
    layout.leads_within(
        from,
        to,
        limit + layout.feet(from).distance(leg.from) + layout.feet(to).distance(leg.to),
    )
}

/// The graph's drops and jumps may begin and end far from the edge.
fn shortened(ground: Ground, leg: Leg) -> Leg {
    let (mesh, heading) = (ground.mesh(), leg.heading().extend(0.0));
    let walked = |from: Vec3, to: Vec3| horizontal_distance(from, mesh.walk_towards(from, to));
    let (to_edge, margin) = match leg.movement {
        Move::Jump { run_up, .. } => (run_up, 2.0 * LEAP_MARGIN),
        Move::Drop { .. } => (walked(leg.from, leg.to), 0.0),
        _ => return leg,
    };
    let skipped = (to_edge - LEAP_MARGIN).max(0.0);
    let from = mesh.walk_towards(leg.from, leg.from + heading * skipped);
    // A falling bot flies on, and a floor may run back under the ledge.
    let flight = ground.physics().class.flight_time(0.0, leg.to.z - from.z).unwrap_or(0.0)
        * ground.physics().class.speed;
    let beyond_flight = horizontal_distance(leg.from, leg.to) - to_edge - flight.max(LEAP_MARGIN) - margin;
    let to = mesh.walk_towards(
        leg.to,
        leg.to - heading * (walked(leg.to, leg.from) - LEAP_MARGIN).min(beyond_flight).max(0.0),
    );
    let movement = match leg.movement {
        Move::Jump { speed_share, run_up, tucks } => {
            Move::Jump { speed_share, run_up: run_up - horizontal_distance(leg.from, from), tucks }
        }
        other => other,
    };
    let short = Leg { from, to, movement };
    if prove_leg(ground.physics(), short).is_ok() { short } else { leg }
}
