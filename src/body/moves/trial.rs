//! The simulation behind every proof: a body travels a leg, steered as a live bot would be.

use std::borrow::Cow;

use super::follow::{FollowStatus, LegFollower, MAX_SIDEWAYS_SHARE, arrival_radius};
use super::kind::{Flags, Kind};
use super::leg::{Leg, Move, Proof};
use crate::body::obstacle::{Blocked, Obstacle};
use crate::body::physics::{Body, Physics};
use crate::geometry::{Vec3, round_to};
use crate::level::Contents;

/// Seconds that a fixture may add to a leg.
const MAX_RIDE: f64 = 30.0;
/// In body widths, how far along a walk it can still matter how the body entered it.
const ENTRY_LENGTH: f64 = 20.0;

/// What happened on one attempt at a leg.
pub(super) struct Trial {
    pub leg: Leg,
    /// The seconds that the leg took.
    pub outcome: Result<f64, Blocked>,
    /// Where the body last stood before it first went over a gap, a drop of more than a step, or a hazard.
    pub edge: Option<Vec3>,
}

/// The default proof. The body must finish the leg from each way of entering it: at rest, at a run,
/// and while still turning.
pub(super) fn prove(physics: &Physics, leg: Leg, kind: &Kind) -> Result<Proof, Blocked> {
    let at_rest = Body::standing(leg.from);
    let seconds = Trial::run(physics, leg, kind, at_rest).outcome?;
    let velocity = leg.heading() * (physics.class.speed * leg.movement.speed_share());
    let running = Body { velocity: velocity.extend(0.0), ..at_rest };
    for body in [running].into_iter().chain(turning_entries(physics, leg)) {
        Trial::run(physics, leg, kind, body).outcome?;
    }
    // Only a trigger can move a body faster than it runs.
    let min_seconds = if leg.movement.coast().is_some() { 0.0 } else { leg.length() / physics.class.speed };
    Ok(Proof { movement: leg.movement, seconds: round_to(seconds.max(min_seconds), 3) })
}

/// A body that comes into the leg off center while still turning, for each side.
pub(super) fn turning_entries(physics: &Physics, leg: Leg) -> impl Iterator<Item = Body> {
    let heading = leg.heading();
    let speed = physics.class.speed * leg.movement.speed_share();
    [1.0, -1.0].into_iter().map(move |side| {
        let outward = heading.perp() * side;
        let aside = outward * arrival_radius(physics) / 2.0;
        let pos = physics.step_with_margin(leg.from, aside.extend(0.0)).unwrap_or(leg.from);
        let direction = outward * MAX_SIDEWAYS_SHARE + heading * (1.0 - MAX_SIDEWAYS_SHARE.powi(2)).sqrt();
        Body { velocity: (direction * speed).extend(0.0), ..Body::standing(pos) }
    })
}

impl Trial {
    pub fn run(physics: &Physics, leg: Leg, kind: &Kind, body: Body) -> Self {
        Self::run_watched(physics, leg, kind, body, |_| {})
    }

    /// `watch` is told where the body is after each tick.
    pub fn run_watched(
        physics: &Physics,
        leg: Leg,
        kind: &Kind,
        mut body: Body,
        mut watch: impl FnMut(Vec3),
    ) -> Self {
        let Physics { class, level, .. } = physics;
        let allowed_hazards = if physics.can_swim() { kind.hazards } else { kind.hazards - Contents::WATER };
        let max_seconds = time_limit(physics, leg, kind);
        // Only a body that starts from rest can be expected to keep to the line.
        let must_keep_to_line = kind.flags.contains(Flags::STRAIGHT) && body.velocity == Vec3::ZERO;
        // Sliding further than this means that the line itself passes through something.
        let max_slide = (0.45 * class.width).max(class.size() / 16.0);
        // Past its entry, a walk is the same as the one from rest.
        let is_entry = leg.movement == Move::Walk && body.velocity != Vec3::ZERO;
        let mut physics = Cow::Borrowed(physics);
        let mut follower = LegFollower::steered_by(kind.steer, &body, leg);
        let mut edge = None;
        let mut last_stood = body.pos;
        let mut seconds = 0.0;
        let outcome = loop {
            if kind.flags.contains(Flags::USES_MOVERS) {
                let bodies = std::iter::once((&*physics, body.pos));
                physics.to_mut().mover_times =
                    physics.mover_times.next(&level.fixtures.movers, physics.tick, bodies);
            }
            let physics = &*physics;
            let intent = match follower.advance(physics, &body) {
                FollowStatus::Going(intent) if seconds < max_seconds => intent,
                FollowStatus::Done => break Ok(seconds),
                FollowStatus::Fell => {
                    let obstacle = Obstacle::Drop(Some(last_stood.z - body.pos.z));
                    break Err(Blocked { obstacle, pos: last_stood });
                }
                FollowStatus::Stuck | FollowStatus::Going(_) => break Err(follower.obstacle(physics, &body)),
            };
            if body.is_grounded {
                last_stood = body.pos;
                if is_entry && leg.along(body.pos) > ENTRY_LENGTH * class.size() {
                    break Ok(seconds);
                }
            }
            physics.step(&mut body, intent);
            watch(body.pos);
            seconds += physics.tick;
            let hazard = hazard_met(physics, &body, allowed_hazards);
            if edge.is_none() && (hazard.is_some() || is_over_drop(physics, &body, last_stood)) {
                edge = Some(last_stood);
            }
            if let Some(obstacle) = hazard {
                break Err(Blocked { obstacle, pos: last_stood });
            }
            if must_keep_to_line && leg.heading().perp_dot((body.pos - leg.from).truncate()).abs() > max_slide
            {
                break Err(follower.obstacle(physics, &body));
            }
        };
        Self { leg, outcome, edge }
    }

    /// Why the trial failed, if it did.
    pub fn failure(&self, physics: &Physics) -> Option<Blocked> {
        let blocked = self.outcome.err()?;
        match self.edge {
            // What the body runs into at the bottom of a pit is not the reason.
            Some(edge) if blocked.pos.z < self.leg.to.z.min(edge.z) - physics.class.step => {
                Some(Blocked { obstacle: Obstacle::Drop(Some(edge.z - blocked.pos.z)), pos: edge })
            }
            _ => Some(blocked),
        }
    }
}

/// Seconds after which a trial is given up.
fn time_limit(physics: &Physics, leg: Leg, kind: &Kind) -> f64 {
    let class = &physics.class;
    let max_fall = class.flight_time(class.jump, -class.max_drop).unwrap_or(0.0);
    let on_foot =
        2.0 * leg.from.distance(leg.to) / (class.speed * leg.movement.speed_share()) + max_fall + 2.0;
    if kind.flags.contains(Flags::ON_FOOT) { on_foot } else { 2.0 * on_foot + MAX_RIDE }
}

/// Whether a body has nothing under it within a step of where it last stood. It may yet fly across, but that is no walk.
fn is_over_drop(physics: &Physics, body: &Body, last_stood: Vec3) -> bool {
    let depth = physics.class.step - (last_stood.z - body.pos.z);
    !body.is_grounded
        && (depth < 0.0
            || physics.sweep(body.pos, Vec3::NEG_Z * (depth + 2.0 * physics.hull.skin)).1.is_none())
}

/// The hazard, or the fall out of the level, that ends a trial.
fn hazard_met(physics: &Physics, body: &Body, allowed: Contents) -> Option<Obstacle> {
    if let Some(hazard) = Obstacle::from_hazards(physics.hazards(body.pos) - allowed) {
        Some(hazard)
    } else if is_just_above_harm(physics, body) {
        Some(Obstacle::Harm)
    } else {
        physics.is_out_of_level(body.pos).then_some(Obstacle::Drop(None))
    }
}

/// Whether a body is falling with harm just below it. If it gets across, that is luck.
fn is_just_above_harm(physics: &Physics, body: &Body) -> bool {
    let below = Vec3::NEG_Z * physics.class.step / 2.0;
    let is_deadly = |pos| physics.hazards(pos).intersects(Contents::DEADLY);
    body.velocity.z < 0.0 && is_deadly(body.pos + below) && is_deadly(physics.sweep(body.pos, below).0)
}
