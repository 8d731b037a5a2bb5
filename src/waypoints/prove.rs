//! Proving a link: the body travels it in simulation, steered as a live bot would be.

use super::{Cost, Link, Origin};
use crate::body::{Body, Leg, Move, Obstacle, Physics, Progress, Stop, Travel};
use crate::geometry::{Vec3, across, rounded};

/// The pace for a drop or a jump that overshoots at a run.
const SLOW: f64 = 0.5;

/// What happened on one attempt.
struct Trial {
    /// The seconds that it took.
    outcome: Result<f64, Stop>,
    /// Where the body last stood before its first fall of more than a step, or before harm.
    rim: Option<Vec3>,
}

/// The easiest way of getting from one standing spot to another in a straight line.
pub fn prove(physics: &Physics, from: Vec3, to: Vec3) -> Result<Link, Stop> {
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
    for by in plain.into_iter().chain(jumps(physics, leg(Move::Walk), &scout)) {
        match confirm(physics, leg(by)) {
            Ok(link) => return Ok(link),
            Err(stop) => refusal = refusal.or(Some(stop)),
        }
    }
    Err(refusal.unwrap_or(Stop { obstacle: Obstacle::Wall, pos: from }))
}

/// Travels a leg from each way of entering it.
pub fn confirm(physics: &Physics, leg: Leg) -> Result<Link, Stop> {
    let mut from_rest = None;
    for body in leg.entries(physics) {
        // Only a body that starts on the line can be expected to keep to it.
        let seconds = attempt(physics, leg, body, from_rest.is_none()).outcome?;
        from_rest.get_or_insert(seconds);
    }
    let walk = Link::walk(&physics.class, leg.from, leg.to, Origin::Found);
    let seconds = from_rest.unwrap_or(0.0).max(walk.cost.seconds());
    Ok(if leg.by == Move::Walk {
        walk
    } else {
        Link::new(leg.by, Cost::from_seconds(rounded(seconds, 3)), Origin::Found)
    })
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
    let decimals = super::edit::decimals(class);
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
    let class = &physics.class;
    let mut travel = Travel::new(physics, &body, leg, None);
    let (mut rim, mut footing) = (None, body.pos);
    let longest_fall = class.flight_time(class.jump, -class.max_drop).unwrap_or(0.0);
    let allowed = 2.0 * leg.from.distance(leg.to) / (class.speed * leg.by.pace()) + longest_fall + 2.0;
    // Sliding further than this means that the line itself passes through something.
    let leeway = (0.45 * class.width).max(class.size() / 16.0);
    let mut seconds = 0.0;
    let outcome = loop {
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
        let hazard = Obstacle::from_hazards(physics.hazards(body.pos))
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
