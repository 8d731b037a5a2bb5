//! A body that a game moves.
//!
//! Before each of the game's steps the body is put where the game has it. Waypost then moves it for
//! as long as that step will last, and what it did is the intent. So every way of moving works
//! unchanged, and an error never builds up, however the game's own physics differ. This file serves a
//! game that gives a body the intent's velocity at once; `momentum` serves one that accelerates it.

use std::mem::take;

use super::momentum::Momentum;
use super::walker::Step;
use crate::body::{Body, Intent, Move, Physics};
use crate::geometry::{Vec2, Vec3, horizontal_distance};
use crate::level::FixtureId;
use crate::nav::mesh::{MeshPoint, NavMesh};

/// A way that is no more than this many times as long as the line between its ends is straight.
const MAX_STRAIGHT_STRETCH: f64 = 1.000_01;

/// What the game says of a body.
#[derive(Clone, Copy)]
pub struct BodyState {
    pub pos: Vec3,
    pub velocity: Option<Vec3>,
    pub is_grounded: Option<bool>,
    pub is_crouched: Option<bool>,
    pub facing: Option<Vec3>,
}

impl BodyState {
    /// The body that this state describes: on the floor if one is near enough, else in the air. Also gives its place on the navmesh.
    pub(super) fn to_body(
        self,
        physics: &Physics,
        mesh: &NavMesh,
        last_velocity: Vec3,
    ) -> (Body, Option<MeshPoint>) {
        let Self { pos, velocity, is_grounded, .. } = self;
        let is_crouched = self
            .is_crouched
            .filter(|_| physics.class.can_crouch())
            .unwrap_or_else(|| physics.must_crouch_at(pos));
        let upright = Body { is_crouched, ..Body::standing(pos) };
        let physics = &*physics.in_stance_of(&upright);
        let class = &physics.class;
        let velocity = velocity.unwrap_or(last_velocity);
        let max_gap =
            if is_grounded == Some(true) { class.step.max(class.size()) } else { class.size() / 8.0 };
        if is_grounded.unwrap_or(velocity.z < class.jump / 2.0 || class.jump == 0.0) {
            // Most bodies are right on the navmesh, and need no sweep.
            let gap = class.size() / 8.0;
            let is_plain = !physics.level.has_drawn_zones() && !physics.is_by_moving_mover(pos);
            let point =
                is_plain.then(|| mesh.tiles().floor_at(pos.truncate(), pos.z - gap..pos.z + gap)).flatten();
            if let Some(feet) = point.map(|point| point.pos).or_else(|| physics.settle(pos, max_gap))
                && (feet.z - pos.z).abs() <= max_gap
            {
                return (Body { velocity: velocity.with_z(0.0), pos: feet, ..upright }, point);
            }
        }
        (Body { velocity, is_grounded: false, pos: physics.nearest_room(pos), ..upright }, None)
    }
}

/// What a bot asks of the game.
#[derive(Clone, Copy, Default)]
pub struct ExternalIntent {
    pub velocity: Vec2,
    pub jump: bool,
    pub rise: Option<f64>,
    pub crouch: bool,
    /// A unit vector.
    pub facing: Vec3,
    pub uses: Option<FixtureId>,
    /// The move that the bot is making.
    pub link: Option<Move>,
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
    /// The input of the last tick.
    input: Intent,
    momentum: Momentum,
    /// Whether a script has put the body somewhere, and the game has yet to hear.
    pub is_warped: bool,
}

impl ExternalBody {
    /// Takes in the `body` that a report describes.
    pub fn observe(&mut self, physics: &mut Physics, body: &mut Body, report: BodyState) {
        self.momentum.observe(physics, body, report.velocity, self.intent.velocity);
        physics.is_loose = self.has_momentum();
    }

    pub fn has_momentum(&self) -> bool {
        self.momentum.is_in_game()
    }

    pub fn begin_step(&mut self, pos: Vec3, seconds: f64) {
        self.momentum.begin_step(seconds);
        self.origin = pos.truncate();
        self.walked = Some((pos, 0.0));
        self.is_held = false;
    }

    /// The velocity of a body that walks for a tick. With no momentum, that is the wanted one at once.
    pub fn walk(&mut self, physics: &Physics, body: &Body, &Step { intent, push, .. }: &Step) -> Vec2 {
        self.input = intent;
        if self.has_momentum() {
            self.momentum.note_push(push / physics.tick);
            return physics.accelerated(body, intent);
        }
        intent.wanted.unwrap_or(intent.direction * intent.speed)
    }

    /// Notes one tick's move. Gives where the step began, if the body has walked from there by a way that bends.
    pub fn bends_by(&mut self, from: Vec3, to: Vec3, is_walking: bool) -> Option<Vec3> {
        self.walked.take_if(|_| !is_walking || self.is_warped);
        let (start, length) = self.walked.as_mut().filter(|_| from != to)?;
        *length += horizontal_distance(from, to);
        (*length > MAX_STRAIGHT_STRETCH * horizontal_distance(*start, to)).then_some(*start)
    }

    /// Moves the body by one tick of physics.
    pub fn tick(&mut self, physics: &Physics, body: &mut Body, intent: Intent) {
        self.input = intent;
        self.intent.uses = intent.uses.or(self.intent.uses);
        if self.has_momentum() {
            self.intent.jump |= self.momentum.tick(physics, body, intent);
        } else {
            self.intent.jump |= intent.jump;
            self.tick_directly(physics, body, intent);
        }
    }

    /// On the ground, the body has the wanted velocity at once.
    fn tick_directly(&mut self, physics: &Physics, body: &mut Body, mut intent: Intent) {
        let before = *body;
        let wanted = intent.wanted.unwrap_or(intent.direction * intent.speed);
        if before.is_grounded && intent.wanted.is_some() {
            body.velocity = wanted.extend(0.0);
            intent = Intent {
                rise: intent.rise,
                crouch: intent.crouch,
                uses: intent.uses,
                ..physics.intent_for(body, wanted, intent.jump)
            };
        }
        // The game carries its own riders.
        physics.move_by(body, intent);
        if !before.is_grounded || body.is_carried {
            self.origin += (body.pos - before.pos).truncate() - wanted * physics.tick;
        }
    }

    /// Notes the move of a tick in which the bot uses a fixture, since that move may end within the step.
    pub fn note_use(&mut self, movement: Option<Move>) {
        self.intent.link = movement;
    }

    /// The intent for a step that lasted `seconds` and left this `body`. A step of no ticks keeps the last velocity.
    pub fn end_step(&mut self, physics: &Physics, body: &Body, seconds: f64) -> ExternalIntent {
        let intent = &mut self.intent;
        if take(&mut self.is_warped) {
            (intent.velocity, intent.rise) = (Vec2::ZERO, None);
            self.momentum.forget_body();
        } else if seconds > 0.0 && self.momentum.is_in_game() {
            let input = Intent { jump: intent.jump, ..self.input };
            (intent.velocity, intent.rise) = self.momentum.input(physics, body, input, seconds);
        } else if seconds > 0.0 {
            let velocity = (body.pos.truncate() - self.origin) / seconds;
            (intent.velocity, intent.rise) =
                (velocity.clamp_length_max(physics.class.speed), self.input.rise);
        }
        ExternalIntent {
            jump: take(&mut intent.jump),
            uses: intent.uses.take(),
            link: intent.link.take(),
            ..*intent
        }
    }
}
