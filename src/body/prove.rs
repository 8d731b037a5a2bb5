//! Proving a leg: the body travels it in simulation, steered as a live bot would be.
//!
//! A proof outlasts any obstruction, so it is made as if there were none.

use std::borrow::Cow;

use super::Body;
use super::leg::{Leg, Move};
use super::obstacle::{Obstacle, Stop};
use super::physics::Physics;
use super::travel::{Progress, Travel};
use crate::geometry::{Aabb, Vec3, across, rounded};
use crate::level::{Drive, Mover};

/// The pace for a drop or a jump that overshoots at a run.
const SLOW: f64 = 0.5;
/// Seconds that a fixture may add to a leg.
const LONGEST_RIDE: f64 = 30.0;

/// How a leg was travelled.
#[derive(Clone, Copy, Debug)]
pub struct Proof {
    pub by: Move,
    pub seconds: f64,
}

/// What happened on one attempt.
struct Trial {
    /// The seconds that it took.
    outcome: Result<f64, Stop>,
    /// Where the body last stood before its first fall of more than a step, or before harm.
    rim: Option<Vec3>,
}

/// The easiest way of getting from one standing spot to another in a straight line.
pub fn prove_straight(physics: &Physics, from: Vec3, to: Vec3) -> Result<Proof, Stop> {
    let physics = &physics.unobstructed();
    let leg = |by| Leg { from, to, by };
    let scout = attempt(physics, leg(Move::Drop { pace: 1.0 }), Body::standing(from), true);
    let plain = match (scout.outcome, scout.rim) {
        (Ok(_), None) => vec![Move::Walk, Move::Drop { pace: 1.0 }],
        (Ok(_), Some(_)) => vec![Move::Drop { pace: 1.0 }, Move::Drop { pace: SLOW }],
        (Err(_), Some(_)) if to.z < from.z => vec![Move::Drop { pace: SLOW }],
        (Err(_), _) => vec![],
    };
    let mut refusal = scout.outcome.err().map(|stop| match scout.rim {
        // What it runs into at the bottom of a pit is not why it failed.
        Some(rim) if stop.pos.z < to.z.min(rim.z) - physics.class.step => {
            Stop { obstacle: Obstacle::Drop(Some(rim.z - stop.pos.z)), pos: rim }
        }
        _ => stop,
    });
    let is_wet = scout.outcome.is_err_and(|stop| stop.obstacle == Obstacle::DeepWater) && physics.can_swim();
    let span = Aabb::around([from, to]).grown(2.0 * physics.hull.half);
    let is_door = |mover: &Mover| mover.drive != Drive::Lift && mover.shape.bounds.touches(span);
    let door = physics.level.fixtures.movers.iter().any(is_door).then_some(Move::Door);
    let leaps = jumps(physics, leg(Move::Walk), &scout);
    for by in plain.into_iter().chain(door).chain(leaps).chain(is_wet.then_some(Move::Swim)) {
        match confirm(physics, leg(by)) {
            Ok(proof) => return Ok(proof),
            Err(stop) => refusal = refusal.or(Some(stop)),
        }
    }
    Err(refusal.unwrap_or(Stop { obstacle: Obstacle::Wall, pos: from }))
}

/// Travels a leg from each way of entering it.
pub fn confirm(physics: &Physics, leg: Leg) -> Result<Proof, Stop> {
    let (physics, mut from_rest) = (&physics.unobstructed(), None);
    for body in leg.entries(physics) {
        // Only a body that starts on the line can be expected to keep to it.
        let is_straight = leg.by.is_on_foot() || leg.by == Move::Door;
        let seconds = attempt(physics, leg, body, is_straight && from_rest.is_none()).outcome?;
        from_rest.get_or_insert(seconds);
    }
    // A take-off comes up to a tick early, by where the ticks happen to fall.
    if let Move::Jump { pace, run_up } = leg.by {
        let by = Move::Jump { pace, run_up: run_up - physics.class.speed * pace * physics.tick };
        leg.entries(physics)
            .skip(2)
            .try_for_each(|body| attempt(physics, Leg { by, ..leg }, body, false).outcome.map(drop))?;
    }
    let walking = if leg.by.coast().is_some() { 0.0 } else { leg.length() / physics.class.speed };
    let seconds =
        if leg.by == Move::Walk { walking } else { rounded(from_rest.unwrap_or(0.0).max(walking), 3) };
    Ok(Proof { by: leg.by, seconds })
}

/// The jumps that might get past whatever the scout met.
fn jumps(physics: &Physics, leg: Leg, scout: &Trial) -> Vec<Move> {
    let class = &physics.class;
    let mut take_offs = Vec::new();
    if let Some(rim) = scout.rim.filter(|rim| within_jump(physics, *rim, leg.to)) {
        let rim = leg.along(rim);
        take_offs.extend([
            (1.0, rim - class.size() / 8.0),
            (1.0, rim - class.size()),
            (SLOW, rim - class.size() / 2.0),
        ]);
    }
    if let Err(Stop { obstacle, pos }) = scout.outcome {
        let low = match obstacle {
            Obstacle::Step(height) => height <= class.climb(),
            other => matches!(other, Obstacle::Slope(_)),
        };
        let (foot, to_apex) = (leg.along(pos), class.speed * class.jump / class.gravity);
        if low {
            take_offs.extend([(1.0, foot - 0.6 * to_apex), (SLOW, foot - class.size() / 2.0)]);
        }
    }
    let decimals = class.decimals();
    let jump = |(pace, run_up): (f64, f64)| Move::Jump { pace, run_up: rounded(run_up.max(0.0), decimals) };
    let mut jumps: Vec<_> = take_offs.into_iter().filter(|_| class.jump > 0.0).map(jump).collect();
    jumps.dedup();
    jumps
}

/// Whether a jump from `rim` could land at `to`, or anywhere that might lead up to it.
fn within_jump(physics: &Physics, rim: Vec3, to: Vec3) -> bool {
    to.z - rim.z <= physics.class.climb() + across(rim, to) / 2.0
}

fn attempt(physics: &Physics, leg: Leg, mut body: Body, keep_to_line: bool) -> Trial {
    let (class, level, braved) = (&physics.class, &physics.level, leg.by.braves(physics));
    let (mut physics, moves_things) =
        (Cow::Borrowed(physics), matches!(leg.by, Move::Lift { .. } | Move::Door));
    let mut travel = Travel::new(&physics, &body, leg, None);
    let (mut rim, mut footing) = (None, body.pos);
    let longest_fall = class.flight_time(class.jump, -class.max_drop).unwrap_or(0.0);
    let allowed = 2.0 * leg.from.distance(leg.to) / (class.speed * leg.by.pace()) + longest_fall + 2.0;
    let allowed = if leg.by.is_on_foot() { allowed } else { 2.0 * allowed + LONGEST_RIDE };
    // Sliding further than this means that the line itself passes through something.
    let leeway = (0.45 * class.width).max(class.size() / 16.0);
    let mut seconds = 0.0;
    let outcome = loop {
        if moves_things {
            physics.to_mut().phases = physics.phases.next(
                &level.fixtures.movers,
                physics.tick,
                [(&*physics, body.pos)].into_iter(),
            );
        }
        let physics = &*physics;
        let intent = match travel.advance(physics, &body) {
            Progress::Going(intent) if seconds < allowed => intent,
            Progress::Done => break Ok(seconds),
            Progress::Fell => {
                break Err(Stop { obstacle: Obstacle::Drop(Some(footing.z - body.pos.z)), pos: footing });
            }
            Progress::Stuck | Progress::Going(_) => break Err(travel.obstacle(physics, &body)),
        };
        if body.grounded {
            footing = body.pos;
        }
        physics.step(&mut body, intent);
        seconds += physics.tick;
        let stop = |obstacle| Stop { obstacle, pos: footing };
        let fall = footing.z - body.pos.z;
        let hazard = Obstacle::from_hazards(physics.hazards(body.pos) - braved)
            .or(physics.skims_harm(&body).then_some(Obstacle::Harm));
        if hazard.is_some() || physics.is_lost(body.pos) || (!body.grounded && fall > class.step) {
            rim.get_or_insert(footing);
        }
        if let Some(hazard) = hazard {
            break Err(stop(hazard));
        } else if physics.is_lost(body.pos) {
            break Err(stop(Obstacle::Drop(None)));
        } else if keep_to_line && leg.heading().perp_dot((body.pos - leg.from).truncate()).abs() > leeway {
            break Err(travel.obstacle(physics, &body));
        }
    };
    Trial { outcome, rim }
}
