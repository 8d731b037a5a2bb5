//! A body that a game moves.
//!
//! Before each of the game's steps the body is put where the game has it. Waypost then moves it for
//! as long as that step will last, and what it did is the intent. So every way of moving works
//! unchanged, and an error never builds up, however the game's own physics differ.

use std::mem::take;

use crate::body::{Body, Intent, Physics};
use crate::geometry::{Vec2, Vec3, horizontal_distance};
use crate::nav::mesh::{MeshPoint, NavMesh};

/// A way that is no more than this many times as long as the line between its ends is straight.
const MAX_STRAIGHT_STRETCH: f64 = 1.000_01;

/// What the game says of a body.
#[derive(Clone, Copy)]
pub struct BodyState {
    pub pos: Vec3,
    pub velocity: Option<Vec3>,
    pub is_grounded: Option<bool>,
}

impl BodyState {
    /// The body that this state describes: on the floor if one is near enough, else in the air. Also gives its place on the navmesh.
    pub(super) fn to_body(
        self,
        physics: &Physics,
        mesh: &NavMesh,
        last_velocity: Vec3,
    ) -> (Body, Option<MeshPoint>) {
        let Self { pos, velocity, is_grounded } = self;
        let class = &physics.class;
        let velocity = velocity.unwrap_or(last_velocity);
        let max_gap =
            if is_grounded == Some(true) { class.step.max(class.size()) } else { class.size() / 8.0 };
        if is_grounded.unwrap_or(velocity.z < class.jump / 2.0 || class.jump == 0.0) {
            // Most bodies are right on the navmesh, and need no sweep.
            let gap = class.size() / 8.0;
            let is_plain = physics.level.room.is_none() && !physics.is_by_moving_mover(pos);
            let point =
                is_plain.then(|| mesh.tiles().floor_at(pos.truncate(), pos.z - gap..pos.z + gap)).flatten();
            if let Some(feet) = point.map(|point| point.pos).or_else(|| physics.stand(pos).ok())
                && (feet.z - pos.z).abs() <= max_gap
            {
                return (Body { velocity: velocity.with_z(0.0), ..Body::standing(feet) }, point);
            }
        }
        (
            Body { velocity, is_grounded: false, ..Body::standing(physics.nearest_fit(pos).unwrap_or(pos)) },
            None,
        )
    }
}

/// What a bot asks of the game.
#[derive(Clone, Copy, Default)]
pub struct ExternalIntent {
    pub velocity: Vec2,
    pub jump: bool,
    pub rise: Option<f64>,
}

#[derive(Clone, Copy, Default)]
pub struct ExternalBody {
    /// Where the step began, shifted by any motion since then that the bot did not intend.
    origin: Vec2,
    /// Where the step began and how far the body has gone, for as long as it has only walked.
    walked: Option<(Vec3, f64)>,
    /// Whether the bot waits for the rest of the step.
    pub is_held: bool,
    intent: ExternalIntent,
    /// Whether a script has put the body somewhere, and the game has yet to hear.
    pub is_warped: bool,
}

impl ExternalBody {
    pub fn begin_step(&mut self, pos: Vec3) {
        self.origin = pos.truncate();
        self.walked = Some((pos, 0.0));
        self.is_held = false;
    }

    /// The velocity of a body that walks for a tick. Acceleration is the game's, so that is the wanted one at once.
    pub fn walk(&mut self, intent: Intent) -> Vec2 {
        self.intent.rise = None;
        intent.wanted.unwrap_or(intent.direction * intent.speed)
    }

    /// Notes one tick's move. Gives where the step began, if the body has walked from there by a way that bends.
    pub fn bends_by(&mut self, from: Vec3, to: Vec3, is_walking: bool) -> Option<Vec3> {
        self.walked.take_if(|_| !is_walking || self.is_warped);
        let (start, length) = self.walked.as_mut().filter(|_| from != to)?;
        *length += horizontal_distance(from, to);
        (*length > MAX_STRAIGHT_STRETCH * horizontal_distance(*start, to)).then_some(*start)
    }

    /// Moves the body by one tick of physics, in which it too has the wanted velocity at once if it is on the ground.
    pub fn tick(&mut self, physics: &Physics, body: &mut Body, mut intent: Intent) {
        let before = *body;
        let wanted = intent.wanted.unwrap_or(intent.direction * intent.speed);
        if before.is_grounded && intent.wanted.is_some() {
            body.velocity = wanted.extend(0.0);
            intent = Intent { rise: intent.rise, ..physics.intent_for(body, wanted, intent.jump) };
        }
        physics.step(body, intent);
        if !before.is_grounded || body.is_carried {
            self.origin += (body.pos - before.pos).truncate() - wanted * physics.tick;
        }
        self.intent.jump |= intent.jump;
        self.intent.rise = intent.rise;
    }

    /// The intent for a step that lasted `seconds` and ended at `pos`. A step of no ticks keeps the last velocity.
    pub fn end_step(&mut self, pos: Vec3, seconds: f64, max_speed: f64) -> ExternalIntent {
        let was_warped = take(&mut self.is_warped);
        if seconds > 0.0 {
            let velocity = if was_warped { Vec2::ZERO } else { (pos.truncate() - self.origin) / seconds };
            self.intent.velocity = velocity.clamp_length_max(max_speed);
        }
        ExternalIntent { jump: take(&mut self.intent.jump), ..self.intent }
    }
}
