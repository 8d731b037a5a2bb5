//! A game whose bodies have momentum. It takes an intent's velocity as a player's input, and accelerates the body.
//!
//! Such a body has to be braked and turned, and cannot be told where it will be. So Waypost simulates it as it would its
//! own, and asks for the input that brings about the same velocity. What the game has done is learnt from its next report.

use crate::body::{Body, Intent, Physics};
use crate::geometry::{Aabb, Vec2, Vec3};

/// A step tells the two kinds of game apart if their velocities would differ by this share of the class's speed, and the
/// reported one is within this share of that difference from one of them.
const MIN_DIFFERENCE: f64 = 0.1;
const MAX_ERROR: f64 = 0.3;
/// So many steps that tell against a kind of game undo any number that told for it.
const MAX_EVIDENCE: i8 = 3;
/// Seconds for which a jump is asked for again, as the game ignores one while the body is skipping down a slope.
const JUMP_SECONDS: f64 = 0.15;
/// Water answers slowly, so a swimmer asks for this many times the change that it wants.
const SWIMMING_GAIN: f64 = 3.0;
/// A body has been thrown if its velocity is within this share of a pad's.
const THROW_TOLERANCE: f64 = 0.25;

#[derive(Clone, Copy, Default)]
pub struct Momentum {
    /// Positive while the game has momentum.
    evidence: i8,
    /// The body as it was last reported, and the seconds of the step that then began.
    reported: Option<Body>,
    seconds: f64,
    /// The velocity that walls have taken from the body in this step, and that which other bots have added.
    lost: Vec2,
    push: Vec2,
    /// The seconds left in which to ask for a jump that the game has yet to make.
    jump_seconds: f64,
}

impl Momentum {
    pub fn is_in_game(&self) -> bool {
        self.evidence > 0
    }

    /// Takes in a report. `velocity` is as the game gave it, and `asked` is the last intent's.
    pub fn observe(&mut self, physics: &Physics, body: &mut Body, velocity: Option<Vec3>, asked: Vec2) {
        if let (Some(last), Some(velocity)) = (self.reported, velocity) {
            self.weigh(physics, &last, velocity.truncate(), asked);
            if self.is_in_game() && self.has_been_carried(physics, &last, body.pos, velocity) {
                *body = Body { velocity, is_grounded: false, is_carried: true, ..*body };
            } else if self.is_in_game() && velocity.z > physics.class.speed.max(physics.class.jump) {
                // A thrown body may graze a slope, which the game takes for its ground.
                *body = Body { velocity, is_grounded: false, ..*body };
            }
            let has_jumped = velocity.z > physics.class.jump / 2.0;
            self.jump_seconds = if has_jumped { 0.0 } else { self.jump_seconds - self.seconds };
        }
        self.reported = velocity.map(|_| *body);
        self.evidence = if velocity.is_some() { self.evidence } else { 0 };
    }

    fn weigh(&mut self, physics: &Physics, last: &Body, velocity: Vec2, asked: Vec2) {
        let (direction, speed) = asked.normalize_and_length();
        let input = Intent { direction, speed, ..Intent::default() };
        let accelerated = physics.with_tick(self.seconds).accelerated(last, input);
        let difference = accelerated.distance(asked);
        if difference > MIN_DIFFERENCE * physics.class.speed {
            let fits = |expected: Vec2| i8::from(velocity.distance(expected) <= MAX_ERROR * difference);
            // A wall stops a body in either kind of game.
            let vote = if velocity == Vec2::ZERO { 0 } else { fits(accelerated) - fits(asked) };
            self.evidence = (self.evidence + vote).clamp(-MAX_EVIDENCE, MAX_EVIDENCE);
        }
    }

    /// Whether a teleporter or a pad has acted on the body since the `last` report.
    fn has_been_carried(&self, physics: &Physics, last: &Body, pos: Vec3, velocity: Vec3) -> bool {
        let (class, fixtures) = (&physics.class, &physics.level.fixtures);
        let reach = last.velocity.length().max(class.speed) * self.seconds + class.size();
        let around =
            Aabb::from_points([physics.hull.center(last.pos)]).expanded(physics.hull.half_size + reach);
        let is_teleported = last.pos.distance(pos) > 2.0 * reach
            && fixtures.teleporters.iter().any(|it| it.trigger.bounds.intersects(around));
        let mut launches =
            fixtures.pads.iter().filter(|pad| pad.trigger.bounds.intersects(around)).filter_map(|pad| {
                pad.launch_velocity(if class.thrown_from_middle { pad.center } else { pos }, class.gravity)
            });
        let coasting =
            last.velocity - Vec3::Z * if last.is_grounded { 0.0 } else { class.gravity * self.seconds };
        is_teleported
            || launches.any(|launch| {
                let error = velocity.distance(launch);
                error <= THROW_TOLERANCE * launch.length() + class.gravity * self.seconds
                    && error < velocity.distance(coasting)
            })
    }

    pub fn begin_step(&mut self, seconds: f64) {
        (self.seconds, self.lost, self.push) = (seconds, Vec2::ZERO, Vec2::ZERO);
    }

    /// Call this when the body has been put somewhere else.
    pub fn forget_body(&mut self) {
        self.reported = None;
    }

    pub fn note_push(&mut self, velocity: Vec2) {
        self.push = velocity;
    }

    /// Moves the body by one tick. Pads and teleporters are left to the game. Returns whether to ask for a jump.
    pub fn tick(&mut self, physics: &Physics, body: &mut Body, mut intent: Intent) -> bool {
        if intent.jump && body.is_grounded {
            self.jump_seconds = JUMP_SECONDS;
        }
        intent.jump |= body.is_grounded && self.jump_seconds > 0.0;
        let driven = Body { is_grounded: body.is_grounded && !intent.jump, ..*body };
        let unhindered = physics.in_stance_of(body).accelerated(&driven, intent);
        if self.reported.is_some_and(|reported| reported.is_carried) {
            // A pad goes on throwing a body for as long as that is in it.
            physics.move_by(body, intent);
            body.is_carried = false;
        } else {
            physics.move_unaided(body, intent);
        }
        if intent.rise.is_none() {
            self.lost += unhindered - body.velocity.truncate();
        }
        intent.jump
    }

    /// The input, and its upward part, with which the game brings the body to the velocity that it has after `seconds`.
    pub fn input(&self, physics: &Physics, body: &Body, intent: Intent, seconds: f64) -> (Vec2, Option<f64>) {
        let start = self.reported.unwrap_or(*body);
        let Some(rise) = intent.rise else {
            let wanted = body.velocity.truncate() + self.lost + self.push;
            let input = physics.in_stance_of(body).with_tick(seconds).intent_for(&start, wanted, intent.jump);
            return (input.direction * input.speed, None);
        };
        let wanted = (intent.direction * intent.speed).extend(rise);
        let gain = if physics.is_swimming(start.pos) { SWIMMING_GAIN } else { 1.0 };
        let input = start.velocity.lerp(wanted, gain).clamp_length_max(physics.class.speed);
        (input.truncate(), Some(input.z))
    }
}
