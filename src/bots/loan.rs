//! A bot whose body is someone else's game's.
//!
//! Before each of the game's steps the body is put where the game has it. Waypost then moves it for
//! as long as that step will last, and what it did is the intent. So every way of moving works
//! unchanged, and an error never builds up, however the game's own physics differ.

use super::Bot;
use crate::body::{Body, Intent};
use crate::geometry::{Vec2, Vec3};

/// What the game says of a body.
#[derive(Clone, Copy)]
pub struct BodyState {
    pub pos: Vec3,
    pub velocity: Option<Vec3>,
    pub grounded: Option<bool>,
}

/// What it asks of the game.
#[derive(Clone, Copy, Default)]
pub struct ExternalIntent {
    pub velocity: Vec2,
    pub jump: bool,
    pub rise: Option<f64>,
}

#[derive(Clone, Copy, Default)]
pub struct ExternalBody {
    /// Where the step began, less whatever the body has done since that it did not wish.
    origin: Vec2,
    wish: ExternalIntent,
    /// Whether a script has put it somewhere, and the game has yet to hear.
    pub(super) is_warped: bool,
}

impl Bot {
    pub fn set_body_state(&mut self, BodyState { pos, velocity, grounded }: BodyState) {
        if self.loan.get_or_insert_default().is_warped {
            return;
        }
        let (physics, size) = (&self.physics, self.physics.class.size());
        let slack = if grounded == Some(true) { physics.class.step.max(size) } else { size / 8.0 };
        let is_there = |feet: &Vec3| (feet.z - pos.z).abs() <= slack && grounded != Some(false);
        let floor = physics.stand(pos).ok().filter(is_there);
        let velocity = velocity.unwrap_or(self.body.velocity);
        self.body = match floor.filter(|_| {
            grounded.is_some() || velocity.z < physics.class.jump / 2.0 || physics.class.jump == 0.0
        }) {
            Some(feet) => Body { velocity: velocity.with_z(0.0), ..Body::standing(feet) },
            None => Body {
                velocity,
                is_grounded: false,
                ..Body::standing(physics.nearest_fit(pos).unwrap_or(pos))
            },
        };
    }

    pub fn begin_step(&mut self) {
        self.loan.iter_mut().for_each(|loan| loan.origin = self.body.pos.truncate());
    }

    /// After the step's ticks, which lasted `seconds`. With none, its last wish holds. Also gives
    /// where the game should put the body, if it does not know.
    pub fn end_step(&mut self, seconds: f64) -> (ExternalIntent, Option<Vec3>) {
        let Some(loan) = &mut self.loan else {
            return (
                ExternalIntent { velocity: self.body.velocity.truncate(), ..ExternalIntent::default() },
                Some(self.body.pos),
            );
        };
        let is_warped = std::mem::take(&mut loan.is_warped);
        if seconds > 0.0 {
            let velocity =
                if is_warped { Vec2::ZERO } else { (self.body.pos.truncate() - loan.origin) / seconds };
            loan.wish.velocity = velocity.clamp_length_max(self.physics.class.speed);
        }
        (
            ExternalIntent { jump: std::mem::take(&mut loan.wish.jump), ..loan.wish },
            is_warped.then_some(self.body.pos),
        )
    }

    /// Gathering speed is left to the game, so on the ground the body has at once the velocity that it wants.
    pub(super) fn step_on_loan(&mut self, mut intent: Intent) {
        let (before, physics) = (self.body, &self.physics);
        let wanted = intent.wanted.unwrap_or(intent.direction * intent.speed);
        if before.is_grounded && intent.wanted.is_some() {
            self.body.velocity = wanted.extend(0.0);
            intent = Intent { rise: intent.rise, ..physics.intent_for(&self.body, wanted, intent.jump) };
        }
        physics.step(&mut self.body, intent);
        let Some(loan) = &mut self.loan else { return };
        if !before.is_grounded || self.body.is_carried {
            loan.origin += (self.body.pos - before.pos).truncate() - wanted * physics.tick;
        }
        (loan.wish.jump, loan.wish.rise) = (loan.wish.jump || intent.jump, intent.rise);
    }
}
