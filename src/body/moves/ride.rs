//! Riding, which lifts and platforms share: the body waits for the deck, gets on, stays on it, and gets off.
//!
//! It goes by where the deck is and how it is moving, and not by a timetable, since a game may keep another.

use glam::UVec2;

use super::drop;
use super::follow::{FollowStatus, LegFollower, arrive_at};
use crate::body::fixture_states::{MoverState, Phase};
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{Aabb, SortByNumber, Vec2, Vec3, horizontal_distance, offset_up};
use crate::level::{Contents, FixtureId, Mover};

pub(super) const HAZARDS: Contents =
    Contents::LIFT.union(Contents::SWEPT).union(Contents::WATER).union(Contents::HURTING);

/// A dock is sought at this many progresses of the deck's motion.
const DOCK_SAMPLES: u32 = 64;
/// Seconds for which a platform has to stay at a dock, beyond the time that the body needs to cross over.
const SPARE_SECONDS: f64 = 0.15;

/// The movers whose decks are wide enough for the body.
pub(super) fn decks(physics: &Physics) -> impl Iterator<Item = (FixtureId, &Mover)> {
    let is_wide = |deck: Aabb| deck.size().truncate().min_element() >= physics.class.width * 0.75;
    physics
        .level
        .fixtures
        .movers()
        .filter(move |(_, mover)| mover.has_deck() && is_wide(mover.parts[0].shape.bounds))
}

/// The offset at which a deck is nearest to a standing spot.
pub fn dock(mover: &Mover, spot: Vec3) -> Vec3 {
    let part = &mover.parts[0];
    let top = part.shape.top_center().z;
    let gap = |offset: &Vec3| {
        let deck = part.shape.bounds.shifted(*offset);
        (horizontal_distance(spot, deck.nearest(spot)) + (top + offset.z - spot.z).abs()).to_bits()
    };
    let samples = (0..=DOCK_SAMPLES).map(|sample| f64::from(sample) / f64::from(DOCK_SAMPLES));
    let offsets =
        part.motion.stops().into_iter().chain(samples).map(|progress| part.motion.pose(progress).offset);
    offsets.min_by_key(gap).unwrap_or_default()
}

struct Ride<'a> {
    physics: &'a Physics,
    mover: &'a Mover,
    state: &'a MoverState,
}

impl Ride<'_> {
    fn is_at(&self, dock: Vec3, seconds: f64) -> bool {
        let class = &self.physics.class;
        let miss = self.state.offset_in(self.mover, seconds) - dock;
        miss.truncate().length() <= class.width / 2.0 + self.physics.hull.skin
            && miss.z.abs() <= class.step / 2.0 + self.physics.hull.skin
    }

    /// Whether the deck will be at a dock while a body that sets out now crosses its edge, which is `distance` away.
    fn is_due_at(&self, dock: Vec3, distance: f64) -> bool {
        if !self.mover.is_looped() {
            return self.is_at(dock, 0.0);
        }
        let seconds = self.seconds_to_run(distance);
        self.is_at(dock, seconds) && self.is_at(dock, seconds + SPARE_SECONDS)
    }

    fn seconds_to_run(&self, distance: f64) -> f64 {
        distance / self.physics.class.speed + 0.5 / self.physics.class.acceleration
    }

    fn deck_at(&self, offset: Vec3) -> Aabb {
        self.mover.parts[0].shape.bounds.shifted(offset)
    }

    /// Whether a body on the deck should make for a spot, which is nearest to the second dock.
    fn is_time_to_leave(&self, pos: Vec3, to: Vec3, [start, end]: [Vec3; 2]) -> bool {
        let offset = self.state.offset_in(self.mover, 0.0);
        let rise = end.z - start.z;
        if !self.mover.is_looped()
            && rise.abs() > self.physics.class.step
            && end.truncate() == start.truncate()
        {
            // A fast lift may pass a floor between two ticks.
            return (offset.z - end.z) * rise.signum() >= -self.physics.class.step / 8.0
                || self.is_at(end, 0.0) && !self.state.has_moved();
        }
        self.is_due_at(end, horizontal_distance(pos - offset + end, self.deck_at(end).nearest(to)))
    }
}

pub(super) fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let (class, leg) = (&physics.class, follower.leg);
    let Some(&id) = follower.fixtures(physics).first() else { return FollowStatus::Stuck };
    let Some(state) = physics.fixture_states.mover(id) else { return FollowStatus::Stuck };
    let mover = &physics.level.fixtures.movers[id.0];
    let ride = Ride { physics, mover, state };
    let docks @ [start, end] =
        *follower.docks.get_or_insert_with(|| [leg.from, leg.to].map(|spot| dock(mover, spot)));
    let offset = state.offset_in(mover, 0.0);
    let is_aboard = body.is_grounded
        && ride.deck_at(offset).contains_xy(body.pos)
        && physics.mover_under(body.pos) == Some(id);

    if is_aboard && ride.is_time_to_leave(body.pos, leg.to, docks) {
        let status = drop::leave_fixture(follower, physics, body);
        if physics.is_swimming(leg.to) {
            return status;
        }
        follower.steer = step_off;
        return step_off(follower, physics, body);
    } else if follower.runs_out_of_patience(physics, id) {
        return FollowStatus::Stuck;
    }

    let distance = horizontal_distance(body.pos, ride.deck_at(start).nearest(body.pos));
    let is_due = ride.is_due_at(start, distance);
    // A body that can no longer stop short of the edge has to go on.
    let halt = body.pos + body.velocity.with_z(0.0) / (class.acceleration + class.friction);
    let is_committed = if body.is_grounded {
        mover.is_looped() && follower.is_boarding && !physics.is_on_fixed_floor(halt)
    } else {
        follower.is_boarding && mover.is_looped() || ride.deck_at(offset).contains_xy(body.pos)
    };
    follower.is_boarding = is_due || is_committed;
    let target = if is_aboard && mover.is_looped() {
        seat(physics, ride.deck_at(end), leg.to, follower.seat).with_z(leg.aim().z + end.z) - end + offset
    } else if is_aboard {
        leg.aim() + offset
    } else if follower.is_boarding {
        leg.aim()
            + state.offset_in(mover, if mover.is_looped() { ride.seconds_to_run(distance) } else { 0.0 })
    } else {
        leg.from
    };
    let jump = follower.is_boarding
        && !is_aboard
        && must_jump(physics, body, target, ride.deck_at(offset).nearest(body.pos));
    let is_awaited = state.phase == Phase::Resting && (is_aboard || !is_due);
    let uses = if is_awaited { physics.control_in_reach(id, body.pos) } else { None };
    FollowStatus::Going(Intent { uses, ..physics.intent_for(body, arrive_at(physics, body, target), jump) })
}

/// How many bodies a deck has room for, in rows along each axis.
pub fn seat_rows(physics: &Physics, deck: Aabb) -> UVec2 {
    (deck.size().truncate() / (1.25 * physics.class.size()) - 0.4).max(Vec2::ONE).as_uvec2()
}

/// Where a rider stands. The first stands nearest to the way off.
fn seat(physics: &Physics, deck: Aabb, exit: Vec3, number: u8) -> Vec3 {
    let rows = seat_rows(physics, deck);
    let spacing = 1.25 * physics.class.size();
    let place = |index: u32| {
        let from_middle =
            UVec2::new(index % rows.x, index / rows.x).as_dvec2() - (rows.as_dvec2() - 1.0) / 2.0;
        deck.center() + (from_middle * spacing).extend(0.0)
    };
    let mut seats: Vec<_> = (0..rows.element_product().min(4096)).map(place).collect();
    seats.sort_by_number(|seat| horizontal_distance(*seat, exit));
    seats[usize::from(number).min(seats.len() - 1)]
}

fn step_off(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let to = follower.leg.to;
    follower.outcome(physics, body, horizontal_distance(body.pos, to)).unwrap_or_else(|| {
        let landing = to.move_towards(body.pos, physics.class.size());
        follower.head_for_end(physics, body, must_jump(physics, body, to, landing))
    })
}

/// Whether a body that runs to `target` is at a ledge that is too high to step onto, or at a gap that it would not clear
/// without a jump. `landing` is the first floor beyond.
fn must_jump(physics: &Physics, body: &Body, target: Vec3, landing: Vec3) -> bool {
    let class = &physics.class;
    if !body.is_grounded || class.jump == 0.0 {
        return false;
    }
    let direction = (target - body.pos).with_z(0.0).normalize_or_zero();
    let raised = offset_up(body.pos, class.step);
    let rise = target.z - body.pos.z;
    if rise > class.step && physics.sweep(raised, direction * class.size()).1.is_some() {
        return true;
    }
    let (next, wall) = physics.sweep(raised, direction * (class.speed * physics.tick + class.size() / 4.0));
    let range = class.speed * class.flight_time(0.0, rise).unwrap_or(0.0) + class.width / 2.0;
    wall.is_none()
        && physics.floor_below(next, 2.0 * class.step).is_none()
        && horizontal_distance(body.pos, landing) > range
}
