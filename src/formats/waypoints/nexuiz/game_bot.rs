//! A model of the game's own bots, by which a link is tried before it is written.
//!
//! Such a bot runs at its next waypoint without braking, until its box touches it. It jumps only when it is
//! about to hit a low ledge or a wall, and does not steer while a jump pad sends it up.

use super::game::ORIGIN_HEIGHT;
use crate::body::{Body, Intent, Physics};
use crate::geometry::{Aabb, NEIGHBORS, Vec2, Vec3, horizontal_distance, offset_up};
use crate::level::{Contents, Hull};

/// A bot jumps at a ledge that it would clear at this height, and reach within so many seconds.
const LEDGE_HEIGHT: f64 = 48.0;
const LOOK_AHEAD: f64 = 0.2;
/// How far off a waypoint a bot may be when it turns for the next.
const TOUCH_DISTANCE: f64 = 15.0;
/// Further than this from its target, a bot moves as if by keys, which takes it up to so many radians off course.
const KEYBOARD_DISTANCE: f64 = 250.0;
const MAX_VEER: f64 = 0.2;
/// After a sharp turn its view lags, and it swings so many radians wide.
const WIDE_VEER: f64 = 0.45;
/// A bot looks for danger this many seconds and units ahead, and this far down.
const DANGER_SECONDS: f64 = 0.4;
const DANGER_DISTANCE: f64 = 96.0;
const DANGER_DEPTH: f64 = 1500.0;
const STRIDE: f64 = 32.0;
/// With a wall this near its eyes, a bot jumps and plans again.
const MIN_WALL_DISTANCE: f64 = 25.0;
/// A bot arrives in good time within so many times a straight run and the spare seconds, or, by a trigger, a fixed time.
const TIME_FACTOR: f64 = 1.3;
const SPARE_SECONDS: f64 = 0.8;
const TRIGGER_SECONDS: f64 = 8.0;
/// Two sweeps stop at the same obstacle if their fractions are this close.
const SAME_FRACTION: f64 = 0.01;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// A bot arrives however it comes into the link.
    Safe,
    /// A bot arrives, unless it swings wide and falls.
    Narrow,
    /// A bot arrives from rest, or with a jump.
    Risky,
    /// Nothing is known but that a body can travel the link.
    Untried,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Arrived {
        has_jumped: bool,
    },
    /// The bot died, or ended up well below both ends.
    Fell,
    Lost,
}

pub struct GameBot<'a>(pub &'a Physics);

impl GameBot<'_> {
    /// The game's own test of a straight line: long strides, each followed by a fall of any depth. A bot
    /// that plans again half way along a link turns back unless the rest of it passes this.
    pub fn thinks_it_can_walk(&self, from: Vec3, to: Vec3) -> bool {
        let physics = self.0;
        let mut pos = from;
        let depth = Vec3::NEG_Z * physics.level.collision.bounds().size().z;
        for _ in 0..=(horizontal_distance(from, to) / STRIDE) as usize {
            let motion = (to - pos).with_z(0.0).clamp_length_max(STRIDE);
            let lifts = [0.0, physics.class.step].map(|lift| physics.sweep(offset_up(pos, lift), motion));
            let Some((ahead, _)) = lifts.into_iter().find(|(_, contact)| contact.is_none()) else {
                return false;
            };
            let (floor, contact) = physics.sweep(ahead, depth);
            if contact.is_none() || physics.hazards(floor).intersects(Contents::HAZARD - Contents::WATER) {
                return false;
            }
            pos = floor;
        }
        self.touches(pos, to)
    }

    /// Whether a bot that faces a wall from here takes itself to be stuck, and starts to jump.
    pub fn is_cramped(&self, feet: Vec3) -> bool {
        let reach = MIN_WALL_DISTANCE + TOUCH_DISTANCE * 0.75;
        NEIGHBORS.iter().any(|side| self.sees_wall(feet, (side.as_dvec2().normalize() * reach).extend(0.0)))
    }

    fn touches(&self, feet: Vec3, to: Vec3) -> bool {
        let hull = &self.0.hull;
        Aabb::from_points([hull.center(feet)]).expanded(hull.half_size).contains(offset_up(to, ORIGIN_HEIGHT))
    }

    /// `trigger` is a box that the bot runs into on the way. `None` if the bot never arrives.
    pub fn risk(&self, from: Vec3, trigger: Option<Aabb>, to: Vec3) -> Option<Risk> {
        let Outcome::Arrived { has_jumped } = self.run(Body::standing(from), 0.0, trigger, to) else {
            return None;
        };
        let arrives = |outcome| matches!(outcome, Outcome::Arrived { .. });
        Some(if has_jumped || !self.runs_from_turns(from, MAX_VEER, trigger, to).all(arrives) {
            Risk::Risky
        } else if trigger.is_none() && self.may_fall(from, to) {
            Risk::Narrow
        } else {
            Risk::Safe
        })
    }

    pub fn may_fall(&self, from: Vec3, to: Vec3) -> bool {
        self.runs_from_turns(from, WIDE_VEER, None, to).any(|outcome| outcome == Outcome::Fell)
    }

    /// The runs of bots that turn into the link from its left and from its right.
    fn runs_from_turns(
        &self,
        from: Vec3,
        veer: f64,
        trigger: Option<Aabb>,
        to: Vec3,
    ) -> impl Iterator<Item = Outcome> {
        let physics = self.0;
        let heading = (trigger.map_or(to, |bounds| bounds.center()) - from).truncate().normalize_or(Vec2::X);
        [1.0, -1.0].into_iter().map(move |side| {
            let outward = heading.perp() * side;
            let pos = physics.walk_step(from, from.truncate() + outward * TOUCH_DISTANCE).unwrap_or(from);
            let velocity = ((outward + heading).normalize() * physics.class.speed).extend(0.0);
            self.run(Body { velocity, ..Body::standing(pos) }, side * veer, trigger, to)
        })
    }

    /// Far from its target the bot veers by `veer` radians.
    fn run(&self, mut body: Body, veer: f64, mut trigger: Option<Aabb>, to: Vec3) -> Outcome {
        let physics = self.0;
        let run_seconds = TIME_FACTOR * body.pos.distance(to) / physics.class.speed + SPARE_SECONDS;
        let max_seconds = if trigger.is_some() { TRIGGER_SECONDS } else { run_seconds };
        let fallen_height = body.pos.z.min(to.z) - LEDGE_HEIGHT;
        let mut has_jumped = false;
        let mut is_thrown = false;
        for _ in 0..(max_seconds / physics.tick) as usize {
            if trigger.is_none() && self.touches(body.pos, to) {
                return Outcome::Arrived { has_jumped };
            }
            let nearest_in = |bounds: Aabb| {
                body.pos.clamp(bounds.min, bounds.max).move_towards(bounds.center(), TOUCH_DISTANCE)
            };
            let offset = trigger.map_or(to, nearest_in) - body.pos;
            let ahead = offset.with_z(0.0).normalize_or_zero() * MIN_WALL_DISTANCE;
            let jump = body.is_grounded && (self.sees_ledge(&body) || self.sees_wall(body.pos, ahead));
            let angle = veer * (offset.truncate().length() / KEYBOARD_DISTANCE).min(1.0);
            let direction = Vec2::from_angle(angle).rotate(offset.truncate().normalize_or_zero());
            let backs_off = body.is_grounded && self.sees_danger(&body, direction, body.pos + offset);
            let direction =
                if backs_off { -body.velocity.truncate().normalize_or(-direction) } else { direction };
            let speed = if is_thrown && body.velocity.z > 0.0 { 0.0 } else { physics.class.speed };
            let before = physics.hull.center(body.pos);
            physics.step(&mut body, Intent { direction, speed, jump, ..Intent::default() });
            let is_entered = |bounds: Aabb| bounds.expanded(physics.hull.half_size * 2.0).contains(before);
            if body.is_carried && !is_thrown && !trigger.take().is_some_and(is_entered) {
                return Outcome::Lost;
            }
            has_jumped |= jump;
            is_thrown = (is_thrown || body.is_carried) && !body.is_grounded;
            if physics.is_out_of_level(body.pos)
                || physics.hazards(body.pos).intersects(Contents::DEADLY | Contents::LIFT)
            {
                return Outcome::Fell;
            }
        }
        if body.pos.z < fallen_height { Outcome::Fell } else { Outcome::Lost }
    }

    fn sees_wall(&self, feet: Vec3, ray: Vec3) -> bool {
        let eye = offset_up(feet, self.0.hull.eye_height);
        self.0.level.collision.is_occluded(eye, eye + ray)
    }

    /// Whether the floor ahead is lava or slime, or lies under a harmful trigger and is not the `target`.
    fn sees_danger(&self, body: &Body, facing: Vec2, target: Vec3) -> bool {
        let physics = self.0;
        let ray = body.velocity * DANGER_SECONDS + (facing * DANGER_DISTANCE).extend(0.0);
        if self.sees_wall(body.pos, ray) {
            return false;
        }
        let geometry = &physics.level.collision.geometry;
        let eye = physics.hull.eye(body.pos + ray);
        let floor = geometry.raycast(eye, offset_up(eye, -DANGER_DEPTH));
        let depth = DANGER_DEPTH * floor.map_or(1.0, |contact| contact.fraction);
        let spot = offset_up(eye, 1.0 - depth);
        let hazards = |half_size| geometry.hazards(&Hull { half_size, ..physics.hull }, spot);
        let is_harmful = || hazards(physics.hull.half_size.with_z(depth / 2.0)).contains(Contents::HARMFUL);
        spot.z < body.pos.z
            && (hazards(Vec3::splat(0.5)).contains(Contents::CAUSTIC)
                || !self.touches(body.pos + ray, target) && is_harmful())
    }

    fn sees_ledge(&self, body: &Body) -> bool {
        let free = |lift: f64| {
            let contact = self.0.sweep(offset_up(body.pos, lift), body.velocity * LOOK_AHEAD).1;
            contact
                .filter(|contact| contact.normal.z < self.0.hull.min_normal_z)
                .map_or(1.0, |contact| contact.fraction)
        };
        let at_feet = free(0.0);
        let beyond = at_feet + SAME_FRACTION;
        at_feet < 1.0 && free(self.0.class.step) < beyond && free(LEDGE_HEIGHT) > beyond
    }
}
