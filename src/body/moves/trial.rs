//! The simulation behind every proof: a body travels a leg, steered as a live bot would be.

use std::borrow::Cow;

use super::follow::{FollowStatus, LegFollower, MAX_SIDEWAYS_SHARE, arrival_radius};
use super::kind::{Flags, Kind};
use super::leg::{Leg, Move, Proof};
use crate::body::fixture_states::{FixtureStates, User};
use crate::body::fixtures::Exposure;
use crate::body::obstacle::{Blocked, Obstacle};
use crate::body::physics::{Body, Physics};
use crate::geometry::{Vec3, round_to};
use crate::level::{Activation, Contents};

/// Seconds that a fixture may add to a leg, besides two of its own cycles.
const MAX_RIDE: f64 = 30.0;
/// The seconds that losing all its health would cost a body, if it lived.
pub(super) const SECONDS_PER_LIFE: f64 = 10.0;
/// What each second in a volume that hurts, or that bots are to keep out of, costs besides.
const TRESPASS_FACTOR: f64 = 10.0;
/// Seconds of cost for a shot, which takes aiming and gives the bot away.
const SHOT_SECONDS: f64 = 2.0;
/// In body widths, how far along a walk it can still matter how the body entered it.
const ENTRY_LENGTH: f64 = 20.0;

/// What happened on one attempt at a leg.
pub(super) struct Trial {
    pub leg: Leg,
    /// The seconds that the leg took.
    pub outcome: Result<f64, Blocked>,
    /// Where the body last stood before it first went over a gap, a drop of more than a step, or a hazard.
    pub edge: Option<Vec3>,
    /// The seconds that the leg costs beyond its time, for harm and for shots.
    penalty: f64,
}

/// The default proof. The body must finish the leg from each way of entering it: at rest, at a run,
/// and while still turning.
pub(super) fn prove(physics: &Physics, leg: Leg, kind: &Kind) -> Result<Proof, Blocked> {
    let at_rest = Body::standing(leg.from);
    let seconds = Trial::run(physics, leg, kind, at_rest).cost()?;
    let velocity = leg.heading() * (physics.class.speed * leg.movement.speed_share());
    let running = Body { velocity: velocity.extend(0.0), ..at_rest };
    let entries = [running].into_iter().chain(turning_entries(physics, leg));
    for body in entries.filter(|_| leg.movement != Move::Crouch) {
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

/// The physics for a trial. On a level of tiles, the fixed geometry has a wall wherever there is a fixture.
pub(super) fn physics_for<'a>(physics: &'a Physics, kind: &Kind) -> Cow<'a, Physics> {
    let is_walled_in = !kind.hazards.is_empty() && physics.level.has_one_floor();
    let mut physics = Cow::Borrowed(physics);
    if kind.flags.contains(Flags::USES_MOVERS) || is_walled_in {
        let states = FixtureStates::unlocked(&physics.level.fixtures);
        physics.to_mut().fixture_states = states;
    }
    physics
}

impl Trial {
    pub fn run(physics: &Physics, leg: Leg, kind: &Kind, body: Body) -> Self {
        Self::run_from(physics, leg, kind, body, 0.0, |_| {})
    }

    /// The seconds that the leg took, and its penalty.
    pub fn cost(&self) -> Result<f64, Blocked> {
        Ok(self.outcome? + self.penalty)
    }

    /// Begins when the level's platforms have been going for `start_time`. `watch` is told where the body is after each tick.
    pub fn run_from(
        physics: &Physics,
        leg: Leg,
        kind: &Kind,
        mut body: Body,
        start_time: f64,
        mut watch: impl FnMut(Vec3),
    ) -> Self {
        body.is_crouched |= physics.must_crouch_at(body.pos);
        if body.is_crouched && !kind.flags.contains(Flags::CROUCHES) {
            let outcome = Err(Blocked { obstacle: Obstacle::LowCeiling, pos: body.pos });
            return Self { leg, outcome, edge: None, penalty: 0.0 };
        }
        let Physics { class, level, .. } = physics;
        let allowed_hazards = if physics.can_swim() { kind.hazards } else { kind.hazards - Contents::WATER };
        let max_seconds = time_limit(physics, leg, kind);
        // Only a body that starts from rest can be expected to keep to the line.
        let must_keep_to_line = kind.flags.contains(Flags::STRAIGHT) && body.velocity == Vec3::ZERO;
        // Sliding further than this means that the line itself passes through something.
        let max_slide = (0.45 * class.width).max(class.size() / 16.0);
        // Past its entry, a walk is the same as the one from rest.
        let is_entry = leg.movement == Move::Walk && body.velocity != Vec3::ZERO;
        let uses_movers = kind.flags.contains(Flags::USES_MOVERS);
        let mut physics = physics_for(physics, kind);
        if uses_movers {
            set_movers_going(physics.to_mut(), &leg, start_time);
        }
        let mut follower = LegFollower::steered_by(kind.steer, &body, leg);
        let mut edge = None;
        let mut last_stood = body.pos;
        let (mut seconds, mut penalty) = (0.0, 0.0);
        let mut exposure = Exposure::default();
        let (mut used, mut has_shot) = (None, false);
        let outcome = loop {
            if uses_movers {
                let influences: Vec<_> =
                    physics.influences(body.pos, used).map(|(id, it)| (id, it, User::Anyone)).collect();
                let physics = physics.to_mut();
                physics.fixture_states.advance(&level.fixtures, physics.tick, &influences);
            }
            let physics = &*physics;
            let intent = match follower.advance(physics, &body) {
                FollowStatus::Going(intent) if seconds < max_seconds => intent,
                FollowStatus::Done => break Ok(seconds),
                FollowStatus::Fell
                    if body.is_carried && body.pos.distance(last_stood) > ENTRY_LENGTH * class.size() =>
                {
                    break Err(Blocked { obstacle: Obstacle::Teleporter, pos: last_stood });
                }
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
            used = intent.uses;
            has_shot |= used.is_some_and(|id| level.fixtures.movers[id.0].activation == Activation::Shot);
            let before = body;
            physics.step(&mut body, intent);
            if body.is_grounded && !before.is_grounded {
                exposure.damage += physics.fall_damage(body.pos, -before.velocity.z);
            }
            if allowed_hazards.contains(Contents::HURTING) {
                let hurt = physics.hurt_at(body.pos);
                exposure.add(hurt, physics.tick);
                penalty += hurt.map_or(0.0, |_| TRESPASS_FACTOR * physics.tick);
            }
            let physics = &*physics.in_stance_of(&body);
            watch(body.pos);
            seconds += physics.tick;
            let is_riding = || {
                let deck = physics.mover_under(body.pos).map(|id| &level.fixtures.movers[id.0]);
                deck.is_some_and(|it| it.is_looped() || it.activation == Activation::Call)
            };
            let hazard = match hazard_met(physics, &body, allowed_hazards) {
                None if exposure.damage >= class.health => Some(Obstacle::Harm),
                None if uses_movers && !kind.flags.contains(Flags::RIDES) && is_riding() => {
                    Some(Obstacle::Machinery)
                }
                hazard => hazard,
            };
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
        penalty +=
            SECONDS_PER_LIFE * exposure.damage / class.health + if has_shot { SHOT_SECONDS } else { 0.0 };
        Self { leg, outcome, edge, penalty }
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

/// A route presses the buttons that a leg needs before it gets there.
fn set_movers_going(physics: &mut Physics, leg: &Leg, start_time: f64) {
    let level = physics.level.clone();
    physics.fixture_states.skip_ahead(&level.fixtures, start_time);
    for id in physics.fixtures_on(leg) {
        if physics.needs_press(id, leg) {
            physics.fixture_states.press(&level.fixtures, id, User::Anyone);
        }
    }
}

/// Seconds after which a trial is given up.
fn time_limit(physics: &Physics, leg: Leg, kind: &Kind) -> f64 {
    let class = &physics.class;
    let max_fall = class
        .flight_time(class.jump, -class.max_drop.min(physics.level.collision.bounds().size().z))
        .unwrap_or(0.0);
    let speed = if leg.movement == Move::Crouch {
        class.crouched().speed
    } else {
        class.speed * leg.movement.speed_share()
    };
    let on_foot = 2.0 * leg.from.distance(leg.to) / speed + max_fall + 2.0;
    if kind.flags.contains(Flags::ON_FOOT) {
        return on_foot;
    }
    let movers =
        physics.fixtures_on(&leg).into_iter().filter_map(|id| physics.level.fixtures.movers.get(id.0));
    2.0 * on_foot + MAX_RIDE + movers.map(|mover| 2.0 * mover.travel_time).fold(0.0, f64::max)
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
