//! An order's status, and a bot's events.

use crate::body::Leg;
use crate::geometry::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Idle,
    Moving,
    Arrived,
    NoRoute,
    Stuck,
    Died,
    Cancelled,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Moving => "moving",
            Self::Arrived => "arrived",
            Self::NoRoute => "no_route",
            Self::Stuck => "stuck",
            Self::Died => "died",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Clone, Debug)]
pub enum BotEvent {
    /// The order with this number is over.
    Ended {
        order: u64,
        status: Status,
        reason: Option<String>,
    },
    Died(String),
    /// The bot's route has an end at this spot, from which no waypoint can be seen and walked to.
    UnseenEnd(Vec3),
    /// The bot stands at the start of this leg, and waits for a script to move it.
    Scripted(Leg),
    Zone {
        from: u32,
        to: u32,
    },
}
