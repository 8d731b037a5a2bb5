//! A body that a game moves.
//!
//! Before each of the game's steps the body is put where the game has it. Waypost then moves it for
//! as long as that step will last, and what it did is the intent. So every way of moving works
//! unchanged, and an error never builds up, however the game's own physics differ.

use std::mem::take;

use crate::body::{Body, Intent, Physics};
use crate::geometry::{Vec2, Vec3};

/// What the game says of a body.
#[derive(Clone, Copy)]
pub struct BodyState {
    pub pos: Vec3,
    pub velocity: Option<Vec3>,
    pub is_grounded: Option<bool>,
}

impl BodyState {
    /// The body that this state describes: on the floor if one is near enough, else in the air.
    pub(super) fn to_body(self, physics: &Physics, last_velocity: Vec3) -> Body {
        let Self { pos, velocity, is_grounded } = self;
        let class = &physics.class;
        let velocity = velocity.unwrap_or(last_velocity);
        let max_gap =
            if is_grounded == Some(true) { class.step.max(class.size()) } else { class.size() / 8.0 };
        if is_grounded.unwrap_or(velocity.z < class.jump / 2.0 || class.jump == 0.0)
            && let Ok(feet) = physics.stand(pos)
            && (feet.z - pos.z).abs() <= max_gap
        {
            return Body { velocity: velocity.with_z(0.0), ..Body::standing(feet) };
        }
        Body { velocity, is_grounded: false, ..Body::standing(physics.nearest_fit(pos).unwrap_or(pos)) }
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
    pub origin: Vec2,
    intent: ExternalIntent,
    /// Whether a script has put the body somewhere, and the game has yet to hear.
    pub is_warped: bool,
}

impl ExternalBody {
    /// Moves the body by one tick. Acceleration is the game's, so on the ground the body has the wanted velocity at once.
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
