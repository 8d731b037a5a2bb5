//! Box physics on a fixed tick, with acceleration and friction as Quake has them.

use std::sync::Arc;

use super::class::Class;
use super::machinery::Phases;
use super::{Body, Intent};
use crate::geometry::{Contact, Vec2, Vec3, across, raised};
use crate::level::{Contents, Hull, Level};

/// One class in one level.
#[derive(Clone)]
pub struct Physics {
    pub level: Arc<Level>,
    pub class: Class,
    pub hull: Hull,
    /// Seconds.
    pub tick: f64,
    /// Where the movers are. Routes are planned with all of them at rest.
    pub phases: Phases,
    /// A body below this has left the level.
    abyss: f64,
}

impl Physics {
    pub fn new(level: Arc<Level>, class: Class, tick: f64) -> Self {
        let class = class.on(&level);
        let abyss = level.collision.bounds().min.z - class.size();
        Self { hull: class.hull(), level, class, tick, phases: Phases::default(), abyss }
    }

    /// Whether a body is clear of the level's fixed solids. A mover that it overlaps lets it out.
    pub fn has_room_at(&self, pos: Vec3) -> bool {
        let hull = Hull { stopped_by: self.hull.stopped_by - Contents::MOVER, ..self.hull };
        self.level.collision.fits(&hull, pos)
    }

    /// The same in the level as it was built, with no obstructions.
    pub fn unobstructed(&self) -> Self {
        Self { hull: Hull { obstructable: false, ..self.hull }, ..self.clone() }
    }

    /// The same for a body in one zone of a room.
    pub fn in_zone(&self, zone: u32) -> Self {
        Self { hull: Hull { zone: Some(zone), ..self.hull }, ..self.clone() }
    }

    pub fn step(&self, body: &mut Body, intent: Intent) {
        if !self.phases.are_at_rest() {
            self.ride(body);
        }
        if !self.float(body, intent) {
            self.run_or_fly(body, intent);
        }
        self.carry(body);
    }

    fn run_or_fly(&self, body: &mut Body, intent: Intent) {
        if body.grounded && intent.jump && self.class.jump > 0.0 {
            body.grounded = false;
            body.velocity.z = self.class.jump;
        }
        body.velocity = self.accelerated(body, intent).extend(body.velocity.z);
        if !body.grounded {
            self.fly(body);
        } else if body.velocity != Vec3::ZERO {
            self.walk(body);
        }
    }

    /// The intent that brings a body nearest to the velocity `wanted` in one tick.
    pub fn intent_for(&self, body: &Body, wanted: Vec2, jump: bool) -> Intent {
        let grounded = body.grounded && !jump;
        let coasting = self.coasting(body, grounded);
        let (rate, top_speed) = self.grip(grounded);
        let mut shortfall = wanted - coasting;
        if !grounded && coasting.dot(shortfall.normalize_or_zero()) >= top_speed {
            // The air gives no more speed that way, but it may still turn the body.
            shortfall = shortfall.reject_from_normalized(coasting.normalize_or_zero());
        }
        let (direction, change) = shortfall.normalize_and_length();
        if change < 1e-9 * self.class.speed {
            return Intent { jump, wanted: Some(wanted), ..Intent::default() };
        }
        let speed = (change / (rate * self.tick)).max(change + coasting.dot(direction));
        Intent { direction, speed: speed.min(top_speed), jump, rise: None, wanted: Some(wanted) }
    }

    pub fn is_dead(&self, pos: Vec3) -> bool {
        self.is_lost(pos) || self.hazards(pos).intersects(Contents::DEADLY)
    }

    /// Whether a body is falling with harm just below it. If it gets across, that is luck.
    pub fn skims_harm(&self, body: &Body) -> bool {
        let below = Vec3::NEG_Z * self.class.step / 2.0;
        let deadly = |pos| self.hazards(pos).intersects(Contents::DEADLY);
        body.velocity.z < 0.0 && deadly(body.pos + below) && deadly(self.push(body.pos, below).0)
    }

    /// Whether a body has fallen out of the level.
    pub fn is_lost(&self, pos: Vec3) -> bool {
        pos.z < self.abyss
    }

    pub fn hazards(&self, pos: Vec3) -> Contents {
        self.level.collision.hazards(&self.hull, pos)
    }

    /// Whether nothing opaque lies between the eyes of bodies at two positions.
    pub fn sees(&self, a: Vec3, b: Vec3) -> bool {
        !self.level.collision.hides(raised(a, self.hull.eye), raised(b, self.hull.eye))
    }

    /// The same, for many at once, which is quicker.
    pub fn sees_each(&self, a: Vec3, others: impl Iterator<Item = Vec3>) -> Vec<bool> {
        let eyes: Vec<_> = others.map(|other| raised(other, self.hull.eye)).collect();
        self.level
            .collision
            .hides_each(raised(a, self.hull.eye), &eyes)
            .into_iter()
            .map(|is_hidden| !is_hidden)
            .collect()
    }

    /// Moves the box as far as it goes, and says what stopped it.
    pub fn push(&self, pos: Vec3, motion: Vec3) -> (Vec3, Option<Contact>) {
        let contact = match self.phases.are_at_rest() {
            true => self.level.collision.sweep(&self.hull, pos, motion),
            false => self.sweep_among_movers(pos, motion),
        };
        (pos + motion * contact.map_or(1.0, |contact| contact.fraction), contact)
    }

    pub(super) fn is_floor(&self, contact: &Contact) -> bool {
        contact.normal.z >= self.hull.min_flatness
    }

    /// Where the box comes to stand if it is lowered by at most `depth`.
    pub fn lowered(&self, pos: Vec3, depth: f64) -> Option<Vec3> {
        let (end, contact) = self.push(pos, Vec3::NEG_Z * (depth + 2.0 * self.hull.skin));
        contact.is_some_and(|contact| self.is_floor(&contact)).then_some(end)
    }

    /// How far the ground may rise or fall over a move of `distance` and still be walked.
    pub fn give(&self, distance: f64) -> f64 {
        let gradient = (1.0 - self.hull.min_flatness.powi(2)).sqrt() / self.hull.min_flatness;
        self.class.step.max(distance * gradient)
    }

    fn grip(&self, grounded: bool) -> (f64, f64) {
        let class = &self.class;
        if grounded { (class.acceleration, class.speed) } else { (class.air_acceleration, class.air_speed) }
    }

    fn coasting(&self, body: &Body, grounded: bool) -> Vec2 {
        let loss = if grounded { self.class.friction * self.tick } else { 0.0 };
        body.velocity.truncate() * (1.0 - loss).max(0.0)
    }

    fn accelerated(&self, body: &Body, intent: Intent) -> Vec2 {
        let coasting = self.coasting(body, body.grounded);
        let (rate, top_speed) = self.grip(body.grounded);
        let wished = intent.speed.min(top_speed);
        let gain = (wished - coasting.dot(intent.direction)).clamp(0.0, rate * wished * self.tick);
        // The games let a turn build up more speed than this. No proof should rely on that.
        (coasting + intent.direction * gain).clamp_length_max(self.class.speed.max(coasting.length()))
    }

    fn walk(&self, body: &mut Body) {
        let start = *body;
        if !(self.slide(body) && self.try_step(start, body)) {
            // Keeping to the ground must not pull a body down into lava that it would have cleared.
            let is_safe = |floor: &Vec3| floor.z >= body.pos.z - self.hull.skin || !self.is_dead(*floor);
            match self.lowered(body.pos, self.give(across(start.pos, body.pos))).filter(is_safe) {
                Some(pos) => body.pos = pos,
                None => body.grounded = false,
            }
        }
        body.velocity.z = 0.0;
    }

    fn fly(&self, body: &mut Body) {
        // Half of the pull on each side of the move makes the arc the same at any tick rate.
        let pull = self.class.gravity * self.tick / 2.0;
        body.velocity.z -= pull;
        let start = *body;
        let stepped =
            self.slide(body) && (self.class.steps_in_air || body.grounded) && self.try_step(start, body);
        if body.grounded && !stepped {
            // It may have touched down and slid off again within the tick.
            let floor = self.lowered(body.pos, self.class.step);
            body.grounded = floor.is_some();
            body.pos = floor.unwrap_or(body.pos);
        }
        body.velocity.z = if body.grounded { 0.0 } else { body.velocity.z - pull };
    }

    /// Where the box is lifted to, by at most `height`, to make a move that is blocked. Under a
    /// low lintel that is no higher than the sill requires.
    pub(super) fn lifted(&self, pos: Vec3, motion: Vec3, height: f64) -> Vec3 {
        let (top, _) = self.push(pos, Vec3::Z * (height + self.hull.skin));
        let (collision, sole) = (&self.level.collision, self.hull.sole());
        if self.push(top, motion).1.is_none() || collision.sweep(&sole, top, motion).is_some() {
            return top;
        }
        top.lerp(pos, collision.sweep(&sole, top + motion, pos - top).map_or(1.0, |sill| sill.fraction))
    }

    /// Replaces the result of a blocked move with one that goes over a step, if that gets further.
    pub(super) fn try_step(&self, start: Body, body: &mut Body) -> bool {
        let velocity = start.velocity.with_z(0.0);
        let top = self.lifted(start.pos, velocity * self.tick, self.class.step);
        let mut stepped = Body { velocity, ..Body::standing(top) };
        self.slide(&mut stepped);
        if across(start.pos, stepped.pos) <= across(start.pos, body.pos) + self.hull.skin / 8.0 {
            return false;
        }
        let depth = stepped.pos.z - start.pos.z;
        let (pos, ground) = self.push(stepped.pos, Vec3::NEG_Z * (depth + 2.0 * self.hull.skin));
        // A step's nose may be bevelled more steeply than a floor, with the tread just beyond.
        let has_tread = || {
            let beyond = self.push(stepped.pos, velocity.normalize_or_zero() * 1.5 * self.class.cell()).0;
            self.lowered(beyond, depth).is_some()
        };
        let stands = ground.is_some_and(|ground| self.is_floor(&ground) || has_tread());
        if stands {
            *body = Body { pos, ..stepped };
        }
        stands
    }

    /// Moves for one tick, sliding along what it meets. Says whether it met anything.
    pub(super) fn slide(&self, body: &mut Body) -> bool {
        let mut time = self.tick;
        let mut previous: Option<Vec3> = None;
        for _ in 0..4 {
            let (pos, contact) = self.push(body.pos, body.velocity * time);
            body.pos = pos;
            let Some(contact) = contact else { break };
            time *= 1.0 - contact.fraction;
            let mut normal = contact.normal;
            if self.is_floor(&contact) {
                if !body.grounded {
                    body.grounded = true;
                    body.velocity.z = 0.0;
                }
            } else if body.grounded {
                // Walking gains no height from a steep face.
                normal = normal.with_z(0.0).normalize_or(normal);
            }
            let deflected = body.velocity - normal * body.velocity.dot(normal).min(0.0);
            body.velocity = match previous {
                Some(other) if deflected.dot(other) < 0.0 => {
                    let crease = other.cross(normal).normalize_or_zero();
                    crease * body.velocity.dot(crease)
                }
                _ => deflected,
            };
            previous = Some(normal);
        }
        previous.is_some()
    }
}
