//! The small copy of a bot that other bots read.

use std::num::NonZeroU32;

use crate::geometry::{Vec2, Vec3};
use crate::nav::Nav;
use crate::nav::grid::ZonedPos;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Dead, or in the air.
    #[default]
    Absent,
    /// Standing. Moving bots go round this one.
    Firm,
    /// As `Firm`, but makes way for a bot that cannot go round.
    Standing,
    /// Standing, but moving bots may push this one aside.
    Pushable,
    Moving,
    /// On a link, or steered by a player: pushes, and is not pushed.
    Committed,
}

impl Role {
    #[inline]
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Moving | Self::Committed)
    }

    #[inline]
    pub fn is_standing(self) -> bool {
        matches!(self, Self::Firm | Self::Standing | Self::Pushable)
    }
}

/// Shared by the bots that were sent to one spot. Those that have arrived make room for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrivalGroup(NonZeroU32);

impl ArrivalGroup {
    /// The group at one goal of the flow field with this key.
    pub fn new(field: u64, goal: u32) -> Self {
        Self(NonZeroU32::MIN | (field as u32).wrapping_add(goal << 1))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agent {
    pub pos: Vec3,
    pub radius: f64,
    /// The direction that the bot wants to go in; zero if it stands.
    pub heading: Vec2,
    /// How far it goes that way before it turns.
    pub distance: f32,
    /// The distance that the bot can go in a tick.
    pub stride: f32,
    /// How far its order has yet to take it; infinite if it has none.
    pub left: f32,
    pub weight: f32,
    /// How many times its weight counts, for the time that it has lost.
    pub impatience: f32,
    pub height: f32,
    pub slot: u32,
    pub zone: u32,
    pub group: Option<ArrivalGroup>,
    /// The last tick in which the bot, or any bot that holds it up, made progress.
    pub last_progress_tick: u32,
    /// The last tick in which firm bots barred the way of this bot, or of one that it queues behind.
    pub barred_tick: u32,
    pub role: Role,
    /// Whether the bot is moving, but halts for now to let others by.
    pub is_waiting: bool,
    /// Whether the bot has a [`Claim`](super::Claim).
    pub has_claim: bool,
}

impl Agent {
    /// How far the bot means to go in a tick.
    #[inline]
    pub fn course(&self) -> Vec2 {
        if self.is_waiting { Vec2::ZERO } else { self.heading * f64::from(self.stride) }
    }

    /// Whether the two are on one floor. In a room that is a matter of zones; elsewhere, of height.
    #[inline]
    pub fn is_level_with(&self, other: &Self, nav: &Nav) -> bool {
        let physics = nav.physics();
        if self.pos.z == other.pos.z && self.zone == other.zone {
            true
        } else if physics.level.has_drawn_zones()
            && let Some(grid) = nav.built_grid()
        {
            grid.zone_after(ZonedPos { pos: self.pos, zone: Some(self.zone) }, other.pos) == Some(other.zone)
        } else {
            let height = f64::from(if self.pos.z < other.pos.z { self.height } else { other.height });
            let rise = (self.pos.z - other.pos.z).abs();
            rise < height
                || physics.level.has_one_floor()
                || rise < physics.max_height_change(self.radius + other.radius)
        }
    }

    #[inline]
    pub fn is_in(&self, group: Option<ArrivalGroup>) -> bool {
        group.is_some() && self.group == group
    }

    /// Whether the agent has no order. It may still be making way for another.
    #[inline]
    pub fn has_arrived(&self) -> bool {
        self.left == f32::INFINITY
    }

    /// If two agents with orders make for one goal, or for one corner, whether this one is the nearer.
    #[inline]
    pub fn precedes(&self, other: &Self) -> Option<bool> {
        let aim = |agent: &Self| agent.pos.truncate() + agent.heading * f64::from(agent.distance);
        if self.is_in(other.group) {
            Some((self.left, self.slot) < (other.left, other.slot))
        } else {
            let is_same_corner =
                aim(self).distance_squared(aim(other)) < (self.radius + other.radius).powi(2);
            is_same_corner.then_some((self.distance, self.slot) < (other.distance, other.slot))
        }
    }

    /// Whether a moving bot of this group has to go round this agent.
    #[inline]
    pub fn blocks(&self, group: Option<ArrivalGroup>) -> bool {
        matches!(self.role, Role::Firm | Role::Standing) && !self.is_in(group)
    }
}
