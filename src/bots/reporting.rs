//! What a bot tells the world: its events, and what it is waiting for.

use serde::{Deserialize, Serialize};

use super::bot::Bot;
use super::crowd::TurnState;
use super::journey::JourneyState;
use super::order::BotEvent;

/// A bot that goes at less than this share of its speed counts as standing.
const STANDING_SPEED_SHARE: f64 = 0.1;

/// What keeps a bot that has an order from getting on. Traces store one by its position in this list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hindrance {
    Plan,
    Turn,
    Fixture,
    Script,
    Formation,
    Bots,
    /// Nothing that the bot knows of. It may be turning, or a game may be holding its body.
    Unknown,
}

impl Hindrance {
    pub fn words(self) -> &'static str {
        match self {
            Self::Plan => "it waits for a plan",
            Self::Turn => "it waits for its turn at a link",
            Self::Fixture => "it waits for a fixture",
            Self::Script => "it waits for the script that takes it over a link",
            Self::Formation => "it waits for its formation",
            Self::Bots => "other bots are in the way",
            Self::Unknown => "its body does not move on",
        }
    }
}

impl Bot {
    #[inline]
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn take_events(&mut self) -> Vec<BotEvent> {
        self.events_noted = 0;
        std::mem::take(&mut self.events)
    }

    /// The events since the last call. They stay for [`Self::take_events`].
    pub fn note_events(&mut self) -> &[BotEvent] {
        &self.events[std::mem::replace(&mut self.events_noted, self.events.len())..]
    }

    /// Whether a game moves the body.
    pub fn is_external(&self) -> bool {
        self.external.is_some()
    }

    /// Whether the bot stands still, or nearly.
    pub fn is_standing(&self) -> bool {
        self.body.is_grounded && self.body.velocity.length() < STANDING_SPEED_SHARE * self.physics.class.speed
    }

    /// What would be the cause if the bot were not getting on. `None` if it has no order.
    pub fn hindrance(&self) -> Option<Hindrance> {
        let leg = match &self.active_journey()?.state {
            JourneyState::Planning => return Some(Hindrance::Plan),
            JourneyState::Scripted { .. } | JourneyState::Gliding => return Some(Hindrance::Script),
            JourneyState::OnRoute(plan) => plan.corridor.follower.ahead().first().map(|stage| &stage.leg),
            JourneyState::OnFlowField(_) => None,
        };
        Some(if self.gait.is_holding() {
            Hindrance::Formation
        } else if self.turn().is_some_and(|turn| turn.state == TurnState::Refused) {
            Hindrance::Turn
        } else if leg.is_some_and(|leg| !self.physics.fixtures_on(leg).is_empty()) {
            Hindrance::Fixture
        } else if self.avoidance.is_among_others() {
            Hindrance::Bots
        } else {
            Hindrance::Unknown
        })
    }
}
