//! A claim to the right of way, as other bots read it.

use crate::geometry::Vec2;

/// Of two claims the older, which has the lower rank, wins. It is the tick and then the slot of the bot that made it.
pub type Rank = (u32, u32);

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub rank: Rank,
    /// The last tick in which a bot with this claim gained ground in a narrow place.
    pub renewed_tick: u32,
    /// The last tick in which a bot pressed this claim, and did not just pass it on.
    pub pressed_tick: u32,
    /// The way that the bot goes. Zero while it stands aside.
    pub direction: Vec2,
    /// Whether the bot makes way for the claim. It passes the claim on to those that are in its own way.
    pub is_yielding: bool,
    /// Whether standing bots have to make way too.
    pub is_urgent: bool,
}

impl Claim {
    /// A claim that a bot presses in this tick.
    pub fn pressed(rank: Rank, now: u32, direction: Vec2, is_urgent: bool) -> Self {
        Self { rank, renewed_tick: now, pressed_tick: now, direction, is_yielding: false, is_urgent }
    }
}
