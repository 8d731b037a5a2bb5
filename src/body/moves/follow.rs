//! Following a leg: the state, and the running and flying, that every kind's steering shares.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use smallvec::SmallVec;

use super::leg::{Leg, Move};
use crate::body::fixture_states::Phase;
use crate::body::obstacle::{Blocked, Obstacle};
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{Vec2, Vec3, horizontal_distance};
use crate::level::{FixtureId, MoverKind};

/// The share of its speed that a body may carry sideways into a leg. Proofs allow for this much.
pub(super) const MAX_SIDEWAYS_SHARE: f64 = 0.4;
/// Seconds for which a body waits for a mover that is under way, beyond the time that two of its cycles take.
pub(super) const MAX_WAIT: f64 = 20.0;
/// Seconds for which a body waits for a mover to start, or to get out of the way once it is open.
const PATIENCE: f64 = 4.0;
/// How far ahead on the line a body aims, in seconds of travel.
const LOOK_AHEAD: f64 = 0.08;
/// Seconds on the ground without getting nearer, after which a body is stuck.
const MAX_STALL: f64 = 0.2;
/// Seconds in which a body that is caught beside its line gets back to it.
const SIDESTEP_TIME: f64 = 0.35;

/// In body widths, how far from its end a loose body may halt. Its game would take long to get it any nearer.
const LOOSE_HALT: f64 = 0.125;

/// One tick of a kind's steering.
pub(super) type Steer = fn(&mut LegFollower, &Physics, &Body) -> FollowStatus;

/// Whether a body would get to the end of a leg from just where it is, and as it is moving.
pub(super) type Rehearse = fn(&Physics, Leg, Body) -> bool;

pub enum FollowStatus {
    Going(Intent),
    Done,
    /// The body gets no nearer.
    Stuck,
    /// The body landed from a fall, or was thrown by a trigger, that the leg does not allow.
    Fell,
}

/// Steers one body along one leg.
#[derive(Clone, Debug)]
pub struct LegFollower {
    pub leg: Leg,
    pub(super) steer: Steer,
    /// The speed at which to pass the end; `None` to stop there exactly.
    exit_speed: Option<f64>,
    /// The leg that the body runs on into.
    next: Option<(Leg, Rehearse)>,
    /// The height at which the body last stood.
    pub(super) last_ground: f64,
    was_airborne: bool,
    /// The value of `elapsed` when a walking body was first held up beside its line.
    caught_at: Option<f64>,
    /// The least distance that has been left to go, and the seconds since it last shrank.
    pub(super) min_remaining: f64,
    pub(super) stalled_for: f64,
    /// Seconds since the leg began.
    pub(super) elapsed: f64,
    /// The value of `elapsed` when a trigger threw the body.
    pub(super) thrown_at: Option<f64>,
    pub(super) has_backed_up: bool,
    pub(super) has_jumped: bool,
    pub(super) has_climbed: bool,
    pub(super) has_pressed: bool,
    pub(super) is_boarding: bool,
    /// The offsets at which a deck is nearest to the leg's ends.
    pub(super) docks: Option<[Vec3; 2]>,
    /// Which of a platform's riders the body is.
    pub seat: u8,
    fixtures: Option<SmallVec<[FixtureId; 2]>>,
    /// Seconds spent waiting for a mover that was not under way; and the mover that the body gave up on.
    idle_for: f64,
    given_up_on: Option<FixtureId>,
}

impl LegFollower {
    /// A follower that stops at the end of the leg.
    pub(super) fn steered_by(steer: Steer, body: &Body, leg: Leg) -> Self {
        Self {
            leg,
            steer,
            exit_speed: None,
            next: None,
            last_ground: body.pos.z,
            was_airborne: false,
            caught_at: None,
            min_remaining: f64::INFINITY,
            stalled_for: 0.0,
            elapsed: 0.0,
            thrown_at: None,
            has_backed_up: false,
            has_jumped: false,
            has_climbed: false,
            has_pressed: false,
            is_boarding: false,
            docks: None,
            seat: 0,
            fixtures: None,
            idle_for: 0.0,
            given_up_on: None,
        }
    }

    /// Makes the body pass the end as fast as the turn into `next` allows.
    pub(super) fn run_on_into(&mut self, physics: &Physics, next: &Leg, rehearse: Rehearse) {
        self.next = Some((*next, rehearse));
        let turn = self.leg.heading().angle_to(next.heading()).abs();
        // A sharp turn spoils a short run-up, so the leap after one starts from rest, as its proof did.
        if next.movement == Move::Walk || turn <= FRAC_PI_4 {
            let share = (MAX_SIDEWAYS_SHARE / turn.min(FRAC_PI_2).sin()).min(1.0);
            self.exit_speed = Some(physics.class.speed * next.movement.speed_share() * share);
        }
    }

    /// Call once a tick, before the body moves.
    pub fn advance(&mut self, physics: &Physics, body: &Body) -> FollowStatus {
        self.elapsed += physics.tick;
        if body.is_carried && self.leg.movement.coast().is_none() {
            return FollowStatus::Fell;
        }
        (self.steer)(self, physics, body)
    }

    /// What holds up a body that is stuck.
    pub fn obstacle(&self, physics: &Physics, body: &Body) -> Blocked {
        let offset = (self.leg.to - body.pos).truncate();
        let obstacle = if let Some(id) = self.given_up_on {
            Obstacle::Stalled(id)
        } else if offset.length() <= arrival_radius(physics) {
            Obstacle::OtherFloor(self.leg.to.z - body.pos.z)
        } else {
            let ahead = body.pos.truncate() + offset.normalize() * physics.class.cell();
            physics.in_stance_of(body).classify_obstacle(Obstacle::Wall, body.pos, ahead)
        };
        Blocked { obstacle, pos: body.pos }
    }

    pub(super) fn fixtures(&mut self, physics: &Physics) -> &SmallVec<[FixtureId; 2]> {
        self.fixtures.get_or_insert_with(|| physics.fixtures_on(&self.leg))
    }

    /// Call this in each tick that the body spends waiting for a mover. True once it gives up.
    pub(super) fn runs_out_of_patience(&mut self, physics: &Physics, id: FixtureId) -> bool {
        let fixtures = &physics.level.fixtures;
        let mover = &fixtures.movers[id.0];
        let is_under_way = physics.fixture_states.mover(id).is_some_and(|state| match state.phase {
            Phase::Going | Phase::Returning => true,
            Phase::Out => mover.kind != MoverKind::Door || self.leg.movement.aim_point().is_some(),
            Phase::Resting | Phase::Broken => false,
        });
        if !is_under_way {
            self.idle_for += physics.tick;
        }
        let delay = || fixtures.openers(id).iter().map(|opener| opener.delay).fold(0.0, f64::max);
        let cycle = Some(mover.cycle_time()).filter(|cycle| cycle.is_finite()).unwrap_or(mover.travel_time);
        if self.idle_for > PATIENCE && self.idle_for > PATIENCE + delay()
            || self.elapsed > MAX_WAIT + 2.0 * cycle
        {
            self.given_up_on = Some(id);
        }
        self.given_up_on.is_some()
    }

    /// The plainest steering: runs, or falls, straight to the end.
    pub(super) fn run(&mut self, physics: &Physics, body: &Body) -> FollowStatus {
        self.run_measured_by(physics, body, horizontal_distance(body.pos, self.leg.to))
    }

    /// As [`Self::run`], but a body that has swung behind a corner steps back onto the line, once.
    pub(super) fn walk(&mut self, physics: &Physics, body: &Body) -> FollowStatus {
        let is_sidestepping = self.caught_at.is_some_and(|time| self.elapsed <= time + SIDESTEP_TIME);
        if !is_sidestepping {
            let status = self.run(physics, body);
            let is_caught = matches!(status, FollowStatus::Stuck)
                && self.caught_at.is_none()
                && horizontal_distance(body.pos, self.abreast_of(body)) > physics.hull.skin;
            if !is_caught {
                return status;
            }
            self.caught_at = Some(self.elapsed);
            (self.min_remaining, self.stalled_for) = (f64::INFINITY, 0.0);
        }
        FollowStatus::Going(
            physics.intent_without_jump(body, arrive_at(physics, body, self.abreast_of(body))),
        )
    }

    /// The point of the leg's line that a body is beside.
    fn abreast_of(&self, body: &Body) -> Vec3 {
        self.leg.from + self.leg.heading().extend(0.0) * self.leg.along(body.pos).max(0.0)
    }

    /// As [`Self::run`], with a kind's own measure of the distance `remaining`.
    pub(super) fn run_measured_by(&mut self, physics: &Physics, body: &Body, remaining: f64) -> FollowStatus {
        let jump = false;
        self.outcome(physics, body, remaining).unwrap_or_else(|| self.head_for_end(physics, body, jump))
    }

    /// How a run has ended, or `None` if it goes on. The body is stuck if `remaining` stops shrinking.
    pub(super) fn outcome(&mut self, physics: &Physics, body: &Body, remaining: f64) -> Option<FollowStatus> {
        let distance = horizontal_distance(body.pos, self.leg.to);
        let fall = if self.was_airborne { self.last_ground - body.pos.z } else { 0.0 };
        self.was_airborne = !body.is_grounded;
        if body.is_grounded {
            self.last_ground = body.pos.z;
            let max_fall = if self.leg.movement == Move::Walk { 0.0 } else { physics.class.max_drop };
            if fall > max_fall.max(physics.class.step) + 2.0 * physics.hull.skin {
                return Some(FollowStatus::Fell);
            }
            if self.has_arrived(physics, body, distance) {
                if self.is_ready_for_next(physics, body) {
                    return Some(FollowStatus::Done);
                }
                self.exit_speed = None;
            }
        }
        if physics.is_loose && self.is_skipping_past_end(physics, body, distance) {
            return Some(FollowStatus::Done);
        }
        if !self.update_stall(physics, body, remaining) {
            return None;
        }
        let is_near_enough = distance <= arrival_radius(physics) && self.is_level(physics, body, distance);
        Some(if is_near_enough { FollowStatus::Done } else { FollowStatus::Stuck })
    }

    /// Whether a body that a slope has thrown a little way up is over the corner between two walks.
    fn is_skipping_past_end(&self, physics: &Physics, body: &Body, distance: f64) -> bool {
        let is_between_walks = self.leg.movement == Move::Walk
            && self.exit_speed.is_some()
            && self.next.is_some_and(|(next, _)| next.movement == Move::Walk);
        is_between_walks
            && !body.is_grounded
            && distance <= physics.class.size() / 2.0
            && (0.0..physics.class.height).contains(&(body.pos.z - self.leg.to.z))
    }

    /// Steers straight for the end, on the ground or in the air.
    pub(super) fn head_for_end(&self, physics: &Physics, body: &Body, jump: bool) -> FollowStatus {
        let wanted = if body.is_grounded && !jump {
            self.running_velocity(physics, body)
        } else {
            let upward = if jump { physics.class.jump } else { body.velocity.z };
            self.flying_velocity(physics, body, upward, physics.class.speed * self.leg.movement.speed_share())
        };
        FollowStatus::Going(physics.intent_for(body, wanted, jump))
    }

    /// Goes on with `intent`, unless the distance `remaining` has stopped shrinking.
    pub(super) fn unless_stuck(
        &mut self,
        physics: &Physics,
        body: &Body,
        remaining: f64,
        intent: Intent,
    ) -> FollowStatus {
        if self.update_stall(physics, body, remaining) {
            FollowStatus::Stuck
        } else {
            FollowStatus::Going(intent)
        }
    }

    /// Counts the time without progress, and says whether the body is now stuck.
    fn update_stall(&mut self, physics: &Physics, body: &Body, remaining: f64) -> bool {
        let min_gain = physics.class.speed * self.leg.movement.speed_share() * MAX_STALL / 16.0;
        if remaining < self.min_remaining - min_gain.min(physics.class.size() / 8.0) {
            self.min_remaining = remaining;
            self.stalled_for = 0.0;
        } else if body.is_grounded
            || body.velocity.z.abs() <= physics.class.gravity * physics.tick
            || physics.is_swimming(body.pos)
        {
            // A body that is wedged between steep faces neither stands nor falls.
            self.stalled_for += physics.tick;
        } else {
            self.min_remaining = remaining;
        }
        self.stalled_for > (MAX_STALL + 1.0 / physics.class.acceleration).max(3.0 * physics.tick)
    }

    /// Whether a body that is `distance` from the end, as seen from above, is on the same floor.
    fn is_level(&self, physics: &Physics, body: &Body, distance: f64) -> bool {
        (body.pos.z - self.leg.to.z).abs() <= physics.max_height_change(distance) + 2.0 * physics.hull.skin
    }

    fn has_arrived(&self, physics: &Physics, body: &Body, distance: f64) -> bool {
        let per_tick = body.velocity.length() * physics.tick;
        let is_at_end = if self.exit_speed.is_some() {
            let radius = arrival_radius(physics);
            let has_passed = (self.leg.to - body.pos).truncate().dot(self.leg.heading()) <= 0.0;
            distance <= radius / 2.0 || (has_passed && distance <= 2.0 * radius + per_tick)
        } else {
            let leeway = if physics.is_loose { LOOSE_HALT * physics.class.size() } else { physics.hull.skin };
            distance <= leeway && per_tick <= physics.hull.skin.max(leeway / 4.0)
        };
        is_at_end && self.is_level(physics, body, distance)
    }

    /// Whether the body can run on into the next leg. If not, it halts first, as that leg's proof began.
    fn is_ready_for_next(&self, physics: &Physics, body: &Body) -> bool {
        let Some((speed, (next, rehearse))) = self.exit_speed.zip(self.next) else { return true };
        let velocity = body.velocity.truncate();
        let max_sideways = 1.1 * MAX_SIDEWAYS_SHARE * physics.class.speed;
        // A landing is neither braked for nor lined up.
        let is_lined_up = self.leg.movement == Move::Walk
            || (velocity.length() <= 1.5 * speed && velocity.perp_dot(next.heading()).abs() <= max_sideways);
        // A proof tries only a few ways of entering a leap, and rough ground can spoil those between.
        let is_leap = matches!(next.movement, Move::Drop { .. } | Move::Jump { .. });
        is_lined_up && (!is_leap || rehearse(physics, next, *body))
    }

    /// Aims a little way ahead on the leg's line, and brakes in time for the exit speed.
    fn running_velocity(&self, physics: &Physics, body: &Body) -> Vec2 {
        let leg = &self.leg;
        let class = &physics.class;
        let distance = horizontal_distance(body.pos, leg.to);
        let look_ahead = (body.velocity.length() * LOOK_AHEAD.max(physics.tick)).max(arrival_radius(physics));
        let along = leg.along(body.pos).max(0.0) + look_ahead;
        let aim = leg.from.truncate() + leg.heading() * along.min(horizontal_distance(leg.from, leg.to));
        // Above its landing, a body brakes as it did in the proof, or it would fly too far.
        let exit_speed =
            self.exit_speed.filter(|_| leg.movement == Move::Walk || self.is_level(physics, body, distance));
        let can_brake =
            (exit_speed.unwrap_or(0.0).powi(2) + class.acceleration * class.speed * distance).sqrt();
        let overshoot = if exit_speed.is_some() { arrival_radius(physics) / 2.0 } else { 0.0 };
        let speed = (class.speed * leg.movement.speed_share())
            .min(can_brake)
            .min((distance + overshoot) / physics.tick);
        (aim - body.pos.truncate()).normalize_or_zero() * speed
    }

    /// Gets over the end as soon as air control allows, without flying past it.
    pub(super) fn flying_velocity(
        &self,
        physics: &Physics,
        body: &Body,
        upward: f64,
        max_speed: f64,
    ) -> Vec2 {
        let class = &physics.class;
        let offset = self.leg.to - body.pos;
        let (direction, distance) = offset.truncate().normalize_and_length();
        let in_time =
            class.flight_time(upward, offset.z).map_or(class.speed, |time| distance / time.max(physics.tick));
        let can_brake =
            (class.air_acceleration * class.air_speed * distance).sqrt().min(distance / physics.tick);
        direction * in_time.max(can_brake.min(class.speed)).min(max_speed)
    }
}

/// How near its end a body must come for a leg to be done, when another follows.
pub(super) fn arrival_radius(physics: &Physics) -> f64 {
    (physics.class.width / 4.0).max(physics.class.size() / 64.0)
}

/// The velocity with which a body comes to rest over a point.
pub(super) fn arrive_at(physics: &Physics, body: &Body, point: Vec3) -> Vec2 {
    let class = &physics.class;
    let (direction, distance) = (point - body.pos).truncate().normalize_and_length();
    let can_brake = (class.acceleration * class.speed * distance).sqrt() / 2.0;
    direction * class.speed.min(can_brake).min(distance / physics.tick)
}
