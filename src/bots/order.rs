//! What a bot is told to do.

use super::BotId;
use super::crowd::Gathering;
use crate::level::ObstructionId;
use crate::nav::flow::Goals;
use crate::nav::grid::{PathGoal, ZonedPos};
use crate::waypoints::{Graph, Router, RouterOptions, WaypointId};

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Position(ZonedPos),
    Waypoint(WaypointId),
    Bot(BotId),
    /// Its edge.
    Obstruction(ObstructionId),
    /// Whichever of them is cheapest to walk to.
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
}

impl Via {
    pub(crate) const NAMES: [&str; 3] = ["waypoints", "grid", "flow"];
    pub(crate) const ALL: [Self; 3] = [Self::Waypoints, Self::Grid, Self::Flow];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&known| known == name).map(|index| Self::ALL[index])
    }

    /// The waypoints if there are any; but they know nothing of which zone of a room they are in.
    pub(crate) fn default_for(router: Router) -> Self {
        let overlapping = router.physics().level.room.as_ref().is_some_and(|room| room.zone_shapes.len() > 1);
        if router.graph.is_empty() || overlapping { Self::Grid } else { Self::Waypoints }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub goal: Goal,
    /// How near will do, and how near is too near.
    pub within: Option<f64>,
    pub beyond: Option<f64>,
    /// Seconds after which to give up.
    pub timeout: Option<f64>,
    /// False to end at the goal's waypoint instead.
    pub to_goal: bool,
    /// If the goal cannot be reached, go as near as can be before saying so.
    pub nearest: bool,
    /// Unset, the waypoints if there are any, else the grid.
    pub via: Option<Via>,
    pub routing: RouterOptions,
}

impl Order {
    /// Those who are sent to one fixed spot gather there.
    pub fn gathering(&self, graph: &Graph) -> Option<Gathering> {
        let goal = match &self.goal {
            Goal::Field(goals) => return Some(Gathering::of(goals.key, 0)),
            Goal::Position(located) => *located,
            Goal::Waypoint(id) => graph.get(*id)?.pos.into(),
            Goal::Bot(_) | Goal::Obstruction(_) => return None,
        };
        let goals = Goals::new(PathGoal::At(goal), Vec::new());
        self.beyond.is_none().then(|| Gathering::of(goals.key, 0))
    }

    /// With no options.
    pub fn to(goal: Goal) -> Self {
        let options = RouterOptions::default();
        Self {
            goal,
            within: None,
            beyond: None,
            timeout: None,
            to_goal: true,
            nearest: false,
            via: None,
            routing: options,
        }
    }
}
