//! How fast a bot goes, how it stands and what it watches.

use super::order::BotId;
use crate::geometry::Vec3;

/// A bot whose formation leaves it less than this share of its speed stands and waits.
pub const MIN_PACE_SHARE: f64 = 0.08;

/// What a bot watches, whichever way it goes.
#[derive(Clone, Copy)]
pub enum Gaze {
    Position(Vec3),
    Bot(BotId),
}

#[derive(Clone, Copy)]
pub struct Gait {
    pub(super) class_speed: f64,
    pub(super) own_speed: Option<f64>,
    pub(super) crouch_speed: f64,
    /// Whether the bot has been told to crouch. A low ceiling may make it crouch besides.
    pub(super) crouches: bool,
    /// The speed that the bot's formation leaves it.
    pub(super) pace: Option<f64>,
    /// The speed for which the links of the bot's plan were fitted.
    pub(super) link_speed: f64,
    /// The point that the bot watches.
    pub(super) watched: Option<Vec3>,
}

impl Gait {
    pub fn new(speed: f64) -> Self {
        Self {
            class_speed: speed,
            own_speed: None,
            crouch_speed: speed,
            crouches: false,
            pace: None,
            link_speed: speed,
            watched: None,
        }
    }

    /// The speed of the bot when nothing holds it back.
    pub fn top_speed(&self) -> f64 {
        self.own_speed.unwrap_or(self.class_speed)
    }

    /// The same, in the bot's stance.
    pub fn walking_speed(&self) -> f64 {
        if self.crouches { self.crouch_speed } else { self.top_speed() }
    }

    pub fn crouches(&self) -> bool {
        self.crouches
    }

    /// Whether the bot waits for the rest of its formation.
    #[inline]
    pub(super) fn is_holding(&self) -> bool {
        self.pace.is_some_and(|pace| pace < MIN_PACE_SHARE * self.walking_speed())
    }
}
