//! A bot that moves by physics, for one tick: what it reads, and the step that it decides on.

use super::context::BotView;
use super::crowd::{Avoidance, Blockers, Contact, Neighbors, Steering};
use super::ground::Ground;
use crate::body::Intent;
use crate::geometry::{Vec2, Vec3};

pub struct Walker<'a> {
    pub bot: BotView<'a>,
    pub ground: Ground<'a>,
    pub neighbors: Neighbors<'a>,
    pub contact: &'a Contact,
    pub blockers: Blockers,
    pub avoidance: &'a mut Avoidance,
    /// Whether a game moves the body.
    pub is_external: bool,
}

/// What holds a body back, besides its physics.
#[derive(Clone, Copy, PartialEq)]
pub enum Restraint {
    /// Nothing, as in a link's proof.
    None,
    /// The same, as it sets out on a link. If it has halted within a hair of this start, it sets out from there, as the proof did.
    Start(Vec3),
    /// It keeps to a walk that was planned, and so only standing bots do.
    Line,
    /// It is on its way back to such a line, and may not fall or touch a hazard.
    Ledges,
    /// It may go any way, and so keeps well on the floor.
    Floor,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub intent: Intent,
    pub push: Vec2,
    pub restraint: Restraint,
}

impl Walker<'_> {
    /// The step of a body that others steer and push.
    pub fn jostle(&self, steering: &Steering) -> Step {
        let BotView { physics, body, .. } = self.bot;
        let intent = physics.intent_without_jump(body, steering.motion / physics.tick);
        Step { intent, push: steering.push, restraint: Restraint::Floor }
    }

    /// The step of a body with nowhere to go, which falls, drifts or brakes.
    pub fn rest(&self) -> Step {
        let BotView { physics, body, .. } = self.bot;
        let drifts = || {
            self.ground.here.polygon.is_none()
                && body.velocity.length() > physics.hull.skin
                && physics.is_swimming(body.pos)
        };
        if !body.is_grounded || drifts() {
            Step { intent: Intent::default(), push: Vec2::ZERO, restraint: Restraint::None }
        } else {
            self.jostle(&Steering { push: self.contact.push, ..Steering::default() })
        }
    }
}
