//! A game's step: the bodies come in, the world ticks, and the intents go out.
//!
//! The caller runs the ticks between [`begin_step`] and [`end_step`], since scripts may take part in them.

use serde::{Deserialize, Serialize};

use super::checks::{self, Point};
use super::fixtures::{self, FixturePose};
use crate::app::error::Error;
use crate::app::session::Session;
use crate::body::{Move, TICK_TOLERANCE};
use crate::bots::{BodyState, BotId};

/// Where the game has a bot's body.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Body {
    /// The bot.
    pub id: BotId,
    /// The position of its feet.
    pub pos: Point,
    /// The velocity matters in the air. With none, Waypost goes by its own simulation.
    pub velocity: Option<Point>,
    /// Whether the body stands on something. With none, that is judged by its height.
    pub grounded: Option<bool>,
    /// The direction in which the body looks.
    pub facing: Option<Point>,
    /// Whether the body is crouched. With none, it is where it has no room to stand.
    pub crouched: Option<bool>,
}

impl Body {
    /// A body with only a position.
    pub fn new(id: BotId, pos: Point) -> Self {
        Self { id, pos, velocity: None, grounded: None, facing: None, crouched: None }
    }
}

/// What a bot asks of its body for the coming step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Intent {
    /// The bot.
    pub id: BotId,
    /// The velocity that the bot wants, across the ground.
    pub velocity: Point,
    /// Whether to jump now.
    pub jump: bool,
    /// As Lua's `bot:status()`: `"idle"`, `"moving"`, `"arrived"` and so on.
    pub status: &'static str,
    /// Whether to crouch.
    pub crouch: bool,
    /// Where to look: a unit vector, which points at the fixture if the bot uses one.
    pub facing: Point,
    /// The kind of the leg that the bot is on, if it is on its way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<&'static str>,
    /// The name of a fixture to press, shoot or break.
    #[serde(rename = "use", skip_serializing_if = "Option::is_none")]
    pub uses: Option<String>,
    /// The upward speed that the bot wants, on a ladder or in water.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rise: Option<f64>,
    /// Where to put the body, if a script has moved it or the game has never said where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pos: Option<Point>,
}

/// Gives the number of the world's fixed ticks that a step of any length calls for.
/// A body whose bot has gone is passed over, since a script may remove a bot at any time.
pub fn begin_step(
    session: &mut Session,
    seconds: f64,
    bodies: &[Body],
    poses: &[FixturePose],
) -> Result<u64, Error> {
    let world = &mut session.world;
    let frame = world.level.frame;
    let mut states = Vec::with_capacity(bodies.len());
    for body in bodies {
        let velocity =
            body.velocity.map(|velocity| checks::position("velocity", velocity, frame)).transpose()?;
        let pos = checks::position("pos", body.pos, frame)?;
        let facing = body.facing.map(|facing| checks::position("facing", facing, frame)).transpose()?;
        states.push((
            body.id,
            BodyState { pos, velocity, is_grounded: body.grounded, is_crouched: body.crouched, facing },
        ));
    }
    checks::require((0.0..=10.0).contains(&seconds), "dt", "from 0 to 10", seconds)?;
    let reports = fixtures::check_poses(world, poses)?;
    world.report_fixtures(&reports, seconds);
    for (id, state) in states {
        world.set_body_state(id, state);
    }
    world.begin_step(seconds);

    session.unsimulated_seconds += seconds;
    let tick = world.seconds_in(1);
    let ticks = (session.unsimulated_seconds / tick + TICK_TOLERANCE).floor();
    session.unsimulated_seconds -= ticks * tick;
    Ok(ticks as u64)
}

pub fn end_step(session: &mut Session, ticks: u64) -> Vec<Intent> {
    let world = &mut session.world;
    let frame = world.level.frame;
    let intents =
        world.end_step(ticks as f64 * world.seconds_in(1)).into_iter().map(|(id, intent, pos)| Intent {
            id,
            velocity: frame.to_external(intent.velocity.extend(0.0)),
            jump: intent.jump,
            status: world.bot(id).map_or("", |bot| bot.status().name()),
            crouch: intent.crouch,
            facing: frame.to_external(intent.facing),
            link: intent.link.map(Move::kind),
            uses: intent.uses.map(|id| world.level.fixtures.get(id).label().name.clone()),
            rise: intent.rise,
            pos: pos.map(|pos| frame.to_external(pos)),
        });
    intents.collect()
}
