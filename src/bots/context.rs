//! What a journey reads in a tick: its own bot, and the world round it.

use super::crowd::{ArrivalGroup, Crowd, CrowdContact, FlowStop};
use crate::body::{Blocked, Body, Obstacle, Physics};
use crate::geometry::Vec3;
use crate::nav::grid::{Grid, Square, ZonedPos};
use crate::waypoints::Router;

/// A bot that is being followed.
#[derive(Clone, Copy, Debug)]
pub struct FollowTarget {
    pub at: ZonedPos,
    /// The sum of the two bots' radii.
    pub contact_distance: f64,
}

pub struct BotContext<'a> {
    pub router: Router<'a>,
    pub crowd: &'a Crowd,
    pub target: Option<FollowTarget>,
    /// What other bots did to this one in this tick.
    pub contact: CrowdContact,
    /// Why the bot's flow follower stopped in this tick, and the group that it was making for.
    pub flow_stop: Option<(FlowStop, Option<ArrivalGroup>)>,
}

impl<'a> BotContext<'a> {
    pub fn new(router: Router<'a>, crowd: &'a Crowd) -> Self {
        Self { router, crowd, target: None, contact: CrowdContact::default(), flow_stop: None }
    }

    /// The standing bots within `range` that `bot` has to go round. A bot that it follows is left out.
    pub(super) fn standing_squares(&self, bot: &BotView, range: f64) -> Vec<Square> {
        let mut squares = Vec::new();
        self.crowd.standing.visit_near(bot.body.pos.truncate(), range + bot.radius, |other| {
            let is_followed = |target: FollowTarget| target.at.pos.distance(other.pos) <= other.radius / 2.0;
            if other.blocks(bot.group) && !self.target.is_some_and(is_followed) {
                let center = ZonedPos { pos: other.pos, zone: Some(other.zone) };
                squares.push(Square { center, half_side: other.radius + bot.radius });
            }
        });
        squares
    }

    /// Whether the bot that `bot` follows has gone far from where it was when the plan was made.
    pub(super) fn has_target_strayed(&self, bot: &BotView, planned_pos: Option<Vec3>) -> bool {
        let (Some(then), Some(now)) = (planned_pos, self.target) else { return false };
        then.distance(now.at.pos) > bot.physics.class.size().max(bot.body.pos.distance(now.at.pos) / 4.0)
    }
}

/// The parts of a bot that its journey reads, borrowed apart from the journey.
#[derive(Clone, Copy)]
pub struct BotView<'a> {
    pub physics: &'a Physics,
    pub body: &'a Body,
    pub radius: f64,
    pub zone: Option<u32>,
    pub group: Option<ArrivalGroup>,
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
    router.physics().level.room.as_ref().and(router.nav.built_grid())
}
