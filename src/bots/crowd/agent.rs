//! The small copy of a bot that other bots read.

use std::num::NonZeroU32;

use crate::body::Physics;
use crate::geometry::{Vec2, Vec3};
use crate::nav::grid::{Grid, ZonedPos};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Dead, or in the air.
    #[default]
    Absent,
    /// Moving bots go round this one.
    Standing,
    /// Standing, but moving bots may push this one aside.
    Yielding,
    Moving,
    /// In the middle of a leap or a ride: pushes, and is not pushed.
    Unpushable,
}

impl Role {
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Moving | Self::Unpushable)
    }

    pub fn is_standing(self) -> bool {
        matches!(self, Self::Standing | Self::Yielding)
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
    /// The distance that the bot goes in a tick.
    pub stride: f32,
    pub weight: f32,
    pub height: f32,
    pub slot: u32,
    pub zone: u32,
    pub group: Option<ArrivalGroup>,
    /// The last tick in which the bot, or any bot that holds it up, made progress.
    pub last_progress_tick: u32,
    pub role: Role,
}

impl Agent {
    /// The quick half of [`Self::is_level_with`].
    #[inline]
    pub fn shares_floor_with(&self, other: &Self) -> bool {
        self.pos.z == other.pos.z && self.zone == other.zone
    }

    /// Whether the two are on one floor. In a room that is a matter of zones; elsewhere, of height.
    #[inline]
    pub fn is_level_with(&self, other: &Self, physics: &Physics, grid: Option<&Grid>) -> bool {
        if self.shares_floor_with(other) {
            true
        } else if let Some(grid) = grid
            && physics.level.room.is_some()
        {
            grid.zone_after(ZonedPos { pos: self.pos, zone: Some(self.zone) }, other.pos) == Some(other.zone)
        } else {
            let height = f64::from(if self.pos.z < other.pos.z { self.height } else { other.height });
            physics.level.tile_map().is_some()
                || (self.pos.z - other.pos.z).abs()
                    < height.max(physics.max_height_change(self.radius + other.radius))
        }
    }

    /// Whether a moving bot of this group has to go round this agent.
    pub fn blocks(&self, group: Option<ArrivalGroup>) -> bool {
        self.role == Role::Standing && (group.is_none() || self.group != group)
    }
}
