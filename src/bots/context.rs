//! What a bot reads in a tick: the world round it, and its own body.

use super::crowd::Crowd;
use crate::body::{Blocked, Body, Obstacle, Physics};
use crate::geometry::Vec3;
use crate::nav::flow::FieldCache;
use crate::nav::grid::{Grid, ZonedPos};
use crate::waypoints::Router;

/// A bot that is being followed.
#[derive(Clone, Copy, Debug)]
pub struct FollowTarget {
    pub at: ZonedPos,
    pub slot: u32,
    /// The sum of the two bots' radii.
    pub contact_distance: f64,
}

#[derive(Clone, Copy)]
pub struct BotContext<'a> {
    pub router: Router<'a>,
    pub crowd: &'a Crowd,
    /// The class's flow fields, locked for the tick. `None` while plans are made, since those add to the fields.
    pub fields: Option<&'a FieldCache>,
    pub target: Option<&'a FollowTarget>,
    /// Whether the bot's zone is kept up to date.
    pub tracks_zones: bool,
}

impl<'a> BotContext<'a> {
    pub fn new(router: Router<'a>, crowd: &'a Crowd) -> Self {
        Self { router, crowd, fields: None, target: None, tracks_zones: false }
    }

    /// Whether the bot that is followed from `pos` has gone far from where it was when the plan was made.
    pub(super) fn has_target_strayed(&self, pos: Vec3, planned_pos: Option<Vec3>) -> bool {
        let (Some(then), Some(now)) = (planned_pos, self.target) else { return false };
        then.distance(now.at.pos) > self.router.class().size().max(pos.distance(now.at.pos) / 4.0)
    }
}

/// The parts of a bot that its journey reads, borrowed apart from the journey.
#[derive(Clone, Copy)]
pub struct BotView<'a> {
    pub physics: &'a Physics,
    pub body: &'a Body,
    pub zone: Option<u32>,
}

impl BotView<'_> {
    pub fn zoned_pos(&self) -> ZonedPos {
        ZonedPos { pos: self.body.pos, zone: self.zone }
    }

    pub fn blocked_by(&self, obstacle: Obstacle) -> Blocked {
        Blocked { obstacle, pos: self.body.pos }
    }
}

/// The grid, if the level is a room. There the zones say where a body may go, as well as the physics.
pub fn room_grid(router: Router<'_>) -> Option<&Grid> {
    router.physics().level.has_drawn_zones().then(|| router.nav.built_grid())?
}

/// Where a straight move that the physics allows ends, unless the zones of a `room` forbid it.
#[inline]
pub fn move_in_zones(room: Option<&Grid>, from: ZonedPos, pos: Vec3) -> Option<ZonedPos> {
    let zone = match room {
        Some(grid) => Some(grid.zone_after(from, pos)?),
        None => from.zone,
    };
    Some(ZonedPos { pos, zone })
}
