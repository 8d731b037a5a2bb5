//! What a bot is told to do, and what it reports back.

use std::sync::Arc;

use super::crowd::ArrivalGroup;
use super::reason::{PlanCause, Reason};
use crate::body::{Blocked, Leg};
use crate::geometry::Vec3;
use crate::level::ObstructionId;
use crate::nav::flow::Goals;
use crate::nav::grid::{PathGoal, ZonedPos};
use crate::waypoints::{Graph, Router, RouterOptions, Stage, WaypointId};

/// Names a bot, and is never given to another. In Lua it is `bot.id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BotId(pub u64);

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Position(ZonedPos),
    Waypoint(WaypointId),
    Bot(BotId),
    /// The obstruction's edge.
    Obstruction(ObstructionId),
    /// Whichever of a flow field's goals is cheapest to walk to.
    Field(Goals),
}

/// The means by which a way is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Via {
    /// The waypoint graph, with all its kinds of link.
    Waypoints,
    /// A search of the navcells, with their drops and jumps.
    Grid,
    /// A flow field, which all the bots with one goal share.
    Flow,
    /// A search of the navmesh, with its drops, jumps and fixtures.
    Navmesh,
}

impl Via {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Waypoints => "waypoints",
            Self::Grid => "grid",
            Self::Flow => "flow",
            Self::Navmesh => "navmesh",
        }
    }

    /// The waypoints if there are any, except in a room of several zones: waypoints do not know their zone.
    pub(crate) fn default_for(router: Router) -> Self {
        let has_zones = router.physics().level.is_room_of_several_zones();
        if router.graph.is_empty() || has_zones { Self::over_floor(router) } else { Self::Waypoints }
    }

    /// The means that needs no waypoints. On a level that is made of tiles, the grid is the truth.
    pub(crate) fn over_floor(router: Router) -> Self {
        if router.physics().level.has_one_floor() { Self::Grid } else { Self::Navmesh }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub goal: Goal,
    /// The farthest from the goal, and the nearest to it, that the bot may stop.
    pub within: Option<f64>,
    pub beyond: Option<f64>,
    /// Seconds after which to give up.
    pub timeout: Option<f64>,
    /// If false, the bot stops at the goal's waypoint.
    pub to_goal: bool,
    /// If the goal cannot be reached, go as near as can be before saying so.
    pub nearest: bool,
    /// `None` means [`Via::default_for`].
    pub via: Option<Via>,
    pub routing: RouterOptions,
    /// The team whose locks open for the bot, if not its own.
    pub team: Option<String>,
    /// The points of a route to keep to, on the way to the goal.
    pub along: Arc<[Vec3]>,
    pub along_kind: AlongKind,
}

/// What the points of [`Order::along`] are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlongKind {
    /// A route that has been found. It is joined where it is nearest, and given up if it is barred.
    Route,
    /// Points to visit in turn, by whatever way leads from each to the next.
    Tour,
    /// The bot's file in a formation, which is only a guide.
    File,
}

impl Order {
    /// An order with no options.
    pub fn to(goal: Goal) -> Self {
        Self {
            goal,
            within: None,
            beyond: None,
            timeout: None,
            to_goal: true,
            nearest: false,
            via: None,
            routing: RouterOptions::default(),
            team: None,
            along: Arc::default(),
            along_kind: AlongKind::Route,
        }
    }

    pub fn follows_bot(&self) -> bool {
        matches!(self.goal, Goal::Bot(_))
    }

    /// Whether any spot at the right distance from the goal will do.
    pub fn is_for_range(&self) -> bool {
        self.beyond.is_some() || matches!(self.goal, Goal::Obstruction(_))
    }

    /// The group of all the bots that are sent to this order's goal, if that is one fixed spot.
    pub fn arrival_group(&self, graph: &Graph) -> Option<ArrivalGroup> {
        let spot = match &self.goal {
            Goal::Field(goals) => return Some(ArrivalGroup::new(goals.key, 0)),
            Goal::Position(pos) if self.beyond.is_none() => *pos,
            Goal::Waypoint(id) if self.beyond.is_none() => graph.get(*id)?.pos.into(),
            _ => return None,
        };
        Some(ArrivalGroup::new(Goals::new(PathGoal::At(spot), Vec::new()).key, 0))
    }
}

/// Traces store a status by its position in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    Ordered(Arc<Order>),
    /// The bot has a new plan. Any but the order's first may have a cause.
    Planned(Option<PlanCause>),
    /// A leg has failed, so the bot plans again.
    Setback(Blocked),
    /// The bot has got no nearer for a few seconds, though no leg has failed.
    HeldUp,
    /// The order with this number is over.
    Ended {
        order: u64,
        status: Status,
        reason: Option<Reason>,
        /// Whether the script that is taking the bot over a link gave the order.
        is_inner: bool,
    },
    Died(String),
    /// The bot's route has an end at this spot, from which no waypoint can be seen and walked to.
    UnseenEnd(Vec3),
    /// The waypoints give the bot no route to this goal, so it goes over the floor.
    OverFloor(Vec3),
    /// The bot's new plan has a link that a script travels, and that the script may not allow it.
    PlansScripted,
    /// The bot stands at the start of this leg, and waits for a script to move it.
    Scripted(Leg),
    /// A game's body has failed on this stage, which is to cost so many seconds more. The world keeps this event to itself.
    LinkFailed {
        stage: Box<Stage>,
        seconds: f64,
    },
    Zone {
        from: u32,
        to: u32,
    },
}

impl BotEvent {
    /// Whether the event is for the trace alone, and nothing has to act on it.
    pub fn is_only_news(&self) -> bool {
        matches!(self, Self::Ordered(_) | Self::Planned(_) | Self::Setback(_) | Self::HeldUp)
    }
}
