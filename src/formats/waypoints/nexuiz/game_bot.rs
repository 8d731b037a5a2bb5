//! A likeness of the game's own bots, by which a link is tried before it is written.
//!
//! One runs at its next waypoint without braking, until its box touches it. It jumps only when it is
//! about to hit a low ledge or a wall, and does not steer while a jump pad sends it up.

use super::ORIGIN_HEIGHT;
use crate::body::{Body, Intent, Physics};
use crate::geometry::{Aabb, NEIGHBOURS, Vec2, Vec3, horizontal_distance, offset_up};
use crate::level::Contents;

/// The height by which it looks over a ledge, and how many seconds ahead.
const REFLEX: (f64, f64) = (48.0, 0.2);
/// How far off a waypoint it may be when it turns for the next.
const SLOP: f64 = 15.0;
/// Further than this from its aim, it moves as if by keys.
const KEYS_BEYOND: f64 = 250.0;
/// Radians by which that may take it off course.
const VEER: f64 = 0.2;
const STRIDE: f64 = 32.0;
/// With a wall this near its eyes, it jumps and plans again.
const WALL_FEAR: f64 = 25.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// It gets there however it comes into the link.
    Sure,
    /// It gets there from rest, or with a jump.
    Chancy,
    /// Nothing is known but that a body can do it.
    Untried,
}

pub struct GameBot<'a>(pub &'a Physics);

impl GameBot<'_> {
    /// The game's own test of a straight line: long strides, each followed by a fall of any depth. A bot
    /// that plans again half way along a link turns back unless the rest of it passes this.
    pub fn thinks_it_can_walk(&self, from: Vec3, to: Vec3) -> bool {
        let (physics, mut pos) = (self.0, from);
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
        let (eye, collision) = (offset_up(feet, self.0.hull.eye_height), &self.0.level.collision);
        NEIGHBOURS.iter().any(|way| {
            collision
                .is_occluded(eye, eye + (way.as_dvec2().normalize() * (WALL_FEAR + SLOP * 0.75)).extend(0.0))
        })
    }

    fn touches(&self, feet: Vec3, to: Vec3) -> bool {
        Aabb::from_points([self.0.hull.center(feet)])
            .expanded(self.0.hull.half_size)
            .contains(offset_up(to, ORIGIN_HEIGHT))
    }

    /// `trigger` is a box that it runs into on the way. `None` if it never gets there.
    pub fn risk(&self, from: Vec3, trigger: Option<Aabb>, to: Vec3) -> Option<Risk> {
        let physics = self.0;
        let heading = (trigger.map_or(to, |bounds| bounds.center()) - from).truncate().normalize_or(Vec2::X);
        let jumped = self.run(Body::standing(from), 0.0, trigger, to)?;
        let is_sure = [1.0, -1.0].into_iter().all(|side| {
            let outward = heading.perp() * side;
            let pos = physics.walk_step(from, from.truncate() + outward * SLOP).unwrap_or(from);
            let velocity = ((outward + heading).normalize() * physics.class.speed).extend(0.0);
            self.run(Body { velocity, ..Body::standing(pos) }, side * VEER, trigger, to).is_some()
        });
        Some(if is_sure && !jumped { Risk::Sure } else { Risk::Chancy })
    }

    /// Whether it had to jump, if it arrives in good time. Far from its aim it `veer`s by so many radians.
    fn run(&self, mut body: Body, veer: f64, mut trigger: Option<Aabb>, to: Vec3) -> Option<bool> {
        let physics = self.0;
        let allowed =
            if trigger.is_some() { 8.0 } else { 1.3 * body.pos.distance(to) / physics.class.speed + 0.8 };
        let (mut jumped, mut thrown) = (false, false);
        for _ in 0..(allowed / physics.tick) as usize {
            if trigger.is_none() && self.touches(body.pos, to) {
                return Some(jumped);
            }
            let aim = trigger.map_or(to, |bounds| {
                body.pos.clamp(bounds.min, bounds.max).move_towards(bounds.center(), SLOP)
            });
            let (direction, jump) = (
                (aim - body.pos).truncate().normalize_or_zero(),
                body.is_grounded && (self.sees_ledge(&body) || self.faces_wall(body.pos, aim)),
            );
            let direction =
                Vec2::from_angle(veer * (horizontal_distance(aim, body.pos) / KEYS_BEYOND).min(1.0))
                    .rotate(direction);
            let speed = if thrown && body.velocity.z > 0.0 { 0.0 } else { physics.class.speed };
            physics.step(&mut body, Intent { direction, speed, jump, ..Intent::default() });
            if body.is_carried && trigger.take().is_none() && !thrown {
                return None;
            }
            (jumped, thrown) = (jumped || jump, (thrown || body.is_carried) && !body.is_grounded);
            if physics.is_out_of_level(body.pos)
                || physics.hazards(body.pos).intersects(Contents::DEADLY | Contents::LIFT)
            {
                return None;
            }
        }
        None
    }

    fn faces_wall(&self, feet: Vec3, aim: Vec3) -> bool {
        let eye = offset_up(feet, self.0.hull.eye_height);
        self.0
            .level
            .collision
            .is_occluded(eye, eye + (aim - feet).with_z(0.0).normalize_or_zero() * WALL_FEAR)
    }

    fn sees_ledge(&self, body: &Body) -> bool {
        let free = |lift: f64| {
            let contact = self.0.sweep(offset_up(body.pos, lift), body.velocity * REFLEX.1).1;
            contact
                .filter(|contact| contact.normal.z < self.0.hull.min_normal_z)
                .map_or(1.0, |contact| contact.fraction)
        };
        let level = free(0.0);
        level < 1.0 && free(self.0.class.step) < level + 0.01 && free(REFLEX.0) > level + 0.01
    }
}
