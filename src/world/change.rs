//! What has happened in the world, for whoever keeps a trace of it.

use std::sync::Arc;

use crate::body::FixtureState;
use crate::bots::{BotEvent, BotId};
use crate::geometry::Vec3;
use crate::level::{FixtureId, Obstruction, ObstructionId};

pub enum Change {
    /// With where the bot then was.
    Bot(BotId, Vec3, BotChange),
    Obstructed(Arc<Obstruction>),
    Moved(Arc<Obstruction>),
    Unobstructed(ObstructionId),
    /// With the bot that set the fixture going.
    Fixture(FixtureId, FixtureState, Option<BotId>),
    /// With the teams that may now use the fixture, unless all may.
    Lock(FixtureId, Option<Vec<String>>),
    /// The level has been read again.
    Level,
}

pub enum BotChange {
    /// With copies of what the bot is known by, since it may be gone again before anyone looks.
    Added {
        name: String,
        team: Option<String>,
        class: usize,
        radius: f64,
    },
    Removed,
    Team {
        old: Option<String>,
        new: Option<String>,
    },
    Warped,
    Respawned,
    Event(BotEvent),
}
