//! What goes between a game and Waypost. The Rust API and the protocol share these.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::formats::text::whole_number;

/// A position at the feet, or a velocity, in the level's own axes and units.
pub type Point = [f64; 3];

/// Why something could not be done, in words for a person.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Names a bot, and is never given to another. In Lua it is `bot.id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BotId(#[serde(deserialize_with = "whole_number")] pub u64);

/// Names an obstruction, and is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObstructionId(#[serde(deserialize_with = "whole_number")] pub u64);

/// Where the game has a bot's body.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Body {
    /// Whose it is.
    pub id: BotId,
    /// Its feet.
    pub pos: Point,
    /// It matters in the air. With none, Waypost goes by its own reckoning.
    pub velocity: Option<Point>,
    /// Whether it stands on something. With none, that is judged by its height.
    pub grounded: Option<bool>,
}

impl Body {
    /// With only a position.
    pub fn new(id: BotId, pos: Point) -> Self {
        Self { id, pos, velocity: None, grounded: None }
    }
}

/// What a bot asks of its body for the coming step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Intent {
    /// Whose it is.
    pub id: BotId,
    /// The velocity that it wants, across the ground.
    pub velocity: Point,
    /// Whether to jump now.
    pub jump: bool,
    /// As Lua's `bot:status()`: `"idle"`, `"moving"`, `"arrived"` and so on.
    pub status: &'static str,
    /// The upward speed that it wants, on a ladder or in water.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rise: Option<f64>,
    /// Where to put the body: if a script has moved it, or the game has never said where it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pos: Option<Point>,
}

/// A bot to be added.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewBot {
    /// Its feet.
    pub pos: Point,
    /// A name that is in use gives that bot as it stands.
    pub name: Option<String>,
    /// Bots of one team are no enemies.
    pub team: Option<String>,
    /// With none, the world's own.
    pub class: Option<String>,
    /// With none, its class's.
    pub speed: Option<f64>,
    /// Its size to other bots. With none, half its class's width.
    pub radius: Option<f64>,
}

impl NewBot {
    /// With only a position.
    pub fn at(pos: Point) -> Self {
        Self { pos, name: None, team: None, class: None, speed: None, radius: None }
    }
}

/// An obstruction to be put up, on the floor under its position.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Obstruction {
    pub(super) pos: Point,
    pub(super) width: Option<f64>,
    pub(super) depth: Option<f64>,
    pub(super) radius: Option<f64>,
    #[serde(default)]
    pub(super) angle: f64,
    pub(super) height: Option<f64>,
    #[serde(default)]
    pub(super) blocks_sight: bool,
}

impl Obstruction {
    /// A round one.
    pub fn circle(pos: Point, radius: f64) -> Self {
        Self {
            pos,
            width: None,
            depth: None,
            radius: Some(radius),
            angle: 0.0,
            height: None,
            blocks_sight: false,
        }
    }

    /// One that is turned by `angle` degrees.
    pub fn rectangle(pos: Point, width: f64, depth: f64, angle: f64) -> Self {
        Self { width: Some(width), depth: Some(depth), radius: None, angle, ..Self::circle(pos, 0.0) }
    }
}
