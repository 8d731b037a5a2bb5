//! Box physics on a fixed tick, with acceleration and friction as Quake has them.

use std::sync::Arc;

use super::class::Class;
use super::fixture_states::FixtureStates;
use crate::geometry::{Contact, Vec2, Vec3, earliest_contact, horizontal_distance};
use crate::level::{Contents, FixtureId, Hull, Level};

/// In ticks: a time that rounding has left this near a whole number of ticks counts as that number.
pub const TICK_TOLERANCE: f64 = 1e-6;
/// A change of velocity of less than this share of the class's speed is only rounding.
const MIN_CHANGE_SHARE: f64 = 1e-9;
/// The most surfaces that a body slides along in one tick.
const MAX_SLIDES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The center of the box's underside.
    pub pos: Vec3,
    pub velocity: Vec3,
    pub is_grounded: bool,
    /// Whether a jump pad or a teleporter acted on the body in the last tick.
    pub is_carried: bool,
    pub is_crouched: bool,
    /// Seconds until the body can jump its full height again.
    pub fatigue: f64,
}

impl Body {
    pub fn standing(pos: Vec3) -> Self {
        Self {
            pos,
            velocity: Vec3::ZERO,
            is_grounded: true,
            is_carried: false,
            is_crouched: false,
            fatigue: 0.0,
        }
    }
}

/// A body's input for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// A unit vector, or zero.
    pub direction: Vec2,
    pub speed: f64,
    pub jump: bool,
    /// The upward speed wanted on a ladder or in water. With `None`, the body lets go.
    pub rise: Option<f64>,
    /// The velocity that this input is meant to bring about, where that is known.
    pub wanted: Option<Vec2>,
    pub crouch: bool,
    /// A mover to press, shoot or call.
    pub uses: Option<FixtureId>,
}

impl Intent {
    /// The input for a body that a ladder or water holds up.
    pub(super) fn floating(wanted: Vec3, max_speed: f64) -> Self {
        let wanted = wanted.clamp_length_max(max_speed);
        let (direction, speed) = wanted.truncate().normalize_and_length();
        Self { direction, speed, rise: Some(wanted.z), ..Self::default() }
    }
}

/// The physics of one class in one level. `fixtures` adds what fixtures and water do to a body; `stance`
/// adds crouching; `stand` and `probe` add queries.
#[derive(Clone)]
pub struct Physics {
    pub level: Arc<Level>,
    pub class: Class,
    pub hull: Hull,
    /// Seconds in one step.
    pub tick: f64,
    pub fixture_states: FixtureStates,
    /// Whether a game accelerates the body. It is then steered less finely, and flies off where the ground falls away.
    pub is_loose: bool,
    /// A body below this height has left the level.
    pub(super) kill_height: f64,
}

impl Physics {
    pub fn new(level: Arc<Level>, class: Class, tick: f64) -> Self {
        let class = class.for_level(&level);
        let kill_height = level.collision.bounds().min.z - class.size();
        Self {
            hull: class.hull(),
            level,
            class,
            tick,
            fixture_states: FixtureStates::default(),
            is_loose: false,
            kill_height,
        }
    }

    /// Whether a body is clear of the level's fixed solids. A mover that it overlaps lets it out.
    pub fn has_room_at(&self, pos: Vec3) -> bool {
        self.level.collision.fits(&self.hull.among_fixed_solids(), pos)
    }

    /// This physics in the level as it was built, with no obstructions.
    pub fn unobstructed(&self) -> Self {
        Self { hull: Hull { is_obstructable: false, ..self.hull }, ..self.clone() }
    }

    pub fn with_fixture_states(&self, fixture_states: FixtureStates) -> Self {
        Self { fixture_states, ..self.clone() }
    }

    pub fn with_tick(&self, tick: f64) -> Self {
        Self { tick, ..self.clone() }
    }

    /// This physics for a body in one zone of a room.
    pub fn in_zone(&self, zone: u32) -> Self {
        Self { hull: Hull { zone: Some(zone), ..self.hull }, ..self.clone() }
    }

    /// Moves a body by one tick.
    pub fn step(&self, body: &mut Body, intent: Intent) {
        self.ride_movers(body);
        self.move_by(body, intent);
    }

    /// As [`Self::step`], for a body that no mover carries.
    pub fn move_by(&self, body: &mut Body, intent: Intent) {
        self.move_unaided(body, intent);
        self.in_stance_of(body).apply_triggers(body);
    }

    /// As [`Self::move_by`], with no pads or teleporters.
    pub fn move_unaided(&self, body: &mut Body, intent: Intent) {
        self.change_stance(body, intent.crouch);
        let (physics, is_crouched) = (self.in_stance_of(body), body.is_crouched);
        body.fatigue = (body.fatigue - self.tick).max(0.0);
        if !physics.climb_or_swim(body, intent) {
            physics.run_or_fly(body, intent);
        }
        (body.is_crouched, body.is_carried) = (is_crouched, false);
    }

    fn run_or_fly(&self, body: &mut Body, intent: Intent) {
        if body.is_grounded && intent.jump && self.class.jump > 0.0 {
            body.is_grounded = false;
            body.velocity.z = self.class.jump_speed(body.fatigue);
            body.fatigue = self.class.jump_recovery;
        }
        body.velocity = self.accelerated(body, intent).extend(body.velocity.z);
        if !body.is_grounded {
            self.fly(body);
        } else if body.velocity != Vec3::ZERO {
            self.walk(body);
        }
    }

    /// The intent that brings a body nearest to the velocity `wanted` in one tick.
    pub fn intent_for(&self, body: &Body, wanted: Vec2, jump: bool) -> Intent {
        let grounded = body.is_grounded && !jump;
        let coasting = self.coasting(body, grounded);
        let (rate, max_speed) = self.rate_and_max_speed(grounded);
        let mut shortfall = wanted - coasting;
        if !grounded && coasting.dot(shortfall.normalize_or_zero()) >= max_speed {
            // The air gives no more speed that way, but it may still turn the body.
            shortfall = shortfall.reject_from_normalized(coasting.normalize_or_zero());
        }
        let (direction, change) = shortfall.normalize_and_length();
        if change < MIN_CHANGE_SHARE * self.class.speed {
            return Intent { jump, wanted: Some(wanted), ..Intent::default() };
        }
        let speed = (change / (rate * self.tick)).max(change + coasting.dot(direction));
        Intent { direction, speed: speed.min(max_speed), jump, wanted: Some(wanted), ..Intent::default() }
    }

    pub fn intent_without_jump(&self, body: &Body, wanted: Vec2) -> Intent {
        let jump = false;
        self.intent_for(body, wanted, jump)
    }

    /// The harm of landing at `pos` with a downward `speed`.
    pub fn fall_damage(&self, pos: Vec3, speed: f64) -> f64 {
        let ankles = Hull { wade_depth: 0.0, ..self.hull };
        let is_wet = || self.level.collision.geometry.hazards(&ankles, pos).contains(Contents::WATER);
        if self.class.water_breaks_falls && is_wet() { 0.0 } else { self.class.fall_damage(speed) }
    }

    pub fn is_dead(&self, pos: Vec3) -> bool {
        self.is_out_of_level(pos)
            || self.hazards(pos).intersects(Contents::DEADLY)
            || self.touches_deadly_mover(pos)
    }

    /// Whether a body has fallen out of the level.
    pub fn is_out_of_level(&self, pos: Vec3) -> bool {
        pos.z < self.kill_height
    }

    pub fn hazards(&self, pos: Vec3) -> Contents {
        self.level.collision.geometry.hazards(&self.hull, pos)
    }

    /// Whether nothing opaque lies between the eyes of bodies at two positions.
    pub fn sees(&self, a: Vec3, b: Vec3) -> bool {
        self.is_line_clear(self.hull.eye(a), self.hull.eye(b))
    }

    /// Whether nothing opaque lies between two points.
    pub fn is_line_clear(&self, from: Vec3, to: Vec3) -> bool {
        !self.level.collision.is_occluded(from, to) && self.raycast_movers(from, to).is_none()
    }

    /// The first opaque thing on a segment.
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        let hits = self.level.collision.raycast(from, to).into_iter().chain(self.raycast_movers(from, to));
        earliest_contact(hits, to - from)
    }

    /// As [`Self::sees`] for many positions at once, which is quicker.
    pub fn sees_each(&self, a: Vec3, others: impl Iterator<Item = Vec3>) -> Vec<bool> {
        let eyes: Vec<_> = others.map(|other| self.hull.eye(other)).collect();
        let hidden = self.level.collision.are_occluded(self.hull.eye(a), &eyes);
        let is_seen = |(is_hidden, eye): (bool, Vec3)| {
            !is_hidden && self.raycast_movers(self.hull.eye(a), eye).is_none()
        };
        hidden.into_iter().zip(eyes).map(is_seen).collect()
    }

    /// Sweeps the box along `motion`. Gives where it ends, and what stopped it.
    pub fn sweep(&self, pos: Vec3, motion: Vec3) -> (Vec3, Option<Contact>) {
        let contact = if self.fixture_states.is_live() {
            self.sweep_among_movers(pos, motion)
        } else {
            self.level.collision.sweep(&self.hull, pos, motion)
        };
        (pos + motion * contact.map_or(1.0, |contact| contact.fraction), contact)
    }

    pub(super) fn is_floor(&self, contact: &Contact) -> bool {
        contact.normal.z >= self.hull.min_normal_z
    }

    /// Where the box comes to stand if it is lowered by at most `depth`.
    pub fn floor_below(&self, pos: Vec3, depth: f64) -> Option<Vec3> {
        let (end, contact) = self.sweep(pos, Vec3::NEG_Z * (depth + 2.0 * self.hull.skin));
        contact.is_some_and(|contact| self.is_floor(&contact)).then_some(end)
    }

    /// How far the ground may rise or fall over a move of `distance` and still be walked.
    pub fn max_height_change(&self, distance: f64) -> f64 {
        let gradient = (1.0 - self.hull.min_normal_z.powi(2)).sqrt() / self.hull.min_normal_z;
        self.class.step.max(distance * gradient)
    }

    /// The acceleration, as a multiple of the wished speed each second, and the top speed.
    fn rate_and_max_speed(&self, grounded: bool) -> (f64, f64) {
        let class = &self.class;
        if grounded { (class.acceleration, class.speed) } else { (class.air_acceleration, class.air_speed) }
    }

    /// The horizontal velocity after a tick of friction alone.
    fn coasting(&self, body: &Body, grounded: bool) -> Vec2 {
        let loss = if grounded { self.class.friction * self.tick } else { 0.0 };
        body.velocity.truncate() * (1.0 - loss).max(0.0)
    }

    /// The horizontal velocity after a tick of an intent.
    pub fn accelerated(&self, body: &Body, intent: Intent) -> Vec2 {
        let coasting = self.coasting(body, body.is_grounded);
        let (rate, max_speed) = self.rate_and_max_speed(body.is_grounded);
        let wished = intent.speed.min(max_speed);
        let gain = (wished - coasting.dot(intent.direction)).clamp(0.0, rate * wished * self.tick);
        // The games let a turn build up more speed than this. No proof should rely on that.
        (coasting + intent.direction * gain).clamp_length_max(self.class.speed.max(coasting.length()))
    }

    fn walk(&self, body: &mut Body) {
        let start = *body;
        if !(self.slide(body) && self.try_step(start, body)) {
            // Keeping to the ground must not pull a body down into lava that it would have cleared.
            let is_safe = |floor: &Vec3| floor.z >= body.pos.z - self.hull.skin || !self.is_dead(*floor);
            let max_depth = self.max_height_change(horizontal_distance(start.pos, body.pos));
            match self.floor_below(body.pos, max_depth).filter(is_safe) {
                Some(pos) => body.pos = pos,
                None => body.is_grounded = false,
            }
        }
        body.velocity.z = 0.0;
    }

    fn fly(&self, body: &mut Body) {
        // Half of the pull on each side of the move makes the arc the same at any tick rate.
        let pull = self.class.gravity * self.tick / 2.0;
        body.velocity.z -= pull;
        let start = *body;
        let may_step = self.class.steps_in_air && (self.class.steps_while_rising || start.velocity.z <= 0.0);
        let has_stepped = self.slide(body) && (may_step || body.is_grounded) && self.try_step(start, body);
        if body.is_grounded && !has_stepped {
            // The body may have touched down and slid off again within the tick.
            let floor = self.floor_below(body.pos, self.class.step);
            body.is_grounded = floor.is_some();
            body.pos = floor.unwrap_or(body.pos);
        }
        body.velocity.z = if body.is_grounded { 0.0 } else { body.velocity.z - pull };
    }

    /// Lifts the box by at most `height`, to get over what blocks `motion`. Under a low lintel, the box
    /// is lifted no higher than the sill requires.
    pub(super) fn lifted(&self, pos: Vec3, motion: Vec3, height: f64) -> Vec3 {
        let (top, _) = self.sweep(pos, Vec3::Z * (height + self.hull.skin));
        let collision = &self.level.collision;
        let sole = self.hull.sole();
        if self.sweep(top, motion).1.is_none() || collision.sweep(&sole, top, motion).is_some() {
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
        if horizontal_distance(start.pos, stepped.pos)
            <= horizontal_distance(start.pos, body.pos) + self.hull.skin / 8.0
        {
            return false;
        }
        let depth = stepped.pos.z - start.pos.z;
        let (pos, ground) = self.sweep(stepped.pos, Vec3::NEG_Z * (depth + 2.0 * self.hull.skin));
        // A step's nose may be bevelled more steeply than a floor, with the tread just beyond.
        let has_tread = || {
            let beyond = self.sweep(stepped.pos, velocity.normalize_or_zero() * 1.5 * self.class.cell()).0;
            self.floor_below(beyond, depth).is_some()
        };
        let can_stand = ground.is_some_and(|ground| self.is_floor(&ground) || has_tread());
        if can_stand {
            *body = Body { pos, fatigue: start.fatigue, ..stepped };
        }
        can_stand
    }

    /// Moves a body for one tick, sliding along what it hits. Says whether it hit anything.
    pub(super) fn slide(&self, body: &mut Body) -> bool {
        let mut time = self.tick;
        let mut previous: Option<Vec3> = None;
        for _ in 0..MAX_SLIDES {
            let (pos, contact) = self.sweep(body.pos, body.velocity * time);
            body.pos = pos;
            let Some(contact) = contact else { break };
            time *= 1.0 - contact.fraction;
            let mut normal = contact.normal;
            if self.is_floor(&contact) {
                if !body.is_grounded {
                    body.is_grounded = true;
                    body.velocity.z = 0.0;
                }
            } else if body.is_grounded {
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
