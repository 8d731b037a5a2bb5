//! What a bot is told to do.

use super::BotId;
use super::crowd::Gathering;
use crate::level::ObstructionId;
use crate::nav::flow::Goals;
use crate::nav::grid::{Aim, Located};
use crate::waypoints::{End, Navigator, RouteOptions};

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Fixed(End),
    Bot(BotId),
    /// Its edge.
    Obstruction(ObstructionId),
    /// Whichever of them is cheapest to walk to.
    Field(Goals),
}

/// The means by which a way is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    Waypoints,
    Grid,
    Flow,
}

impl Via {
    pub const NAMES: [&str; 3] = ["waypoints", "grid", "flow"];
    pub const ALL: [Self; 3] = [Self::Waypoints, Self::Grid, Self::Flow];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&known| known == name).map(|index| Self::ALL[index])
    }

    /// The waypoints if there are any; but they know nothing of which zone of a room they are in.
    pub fn usual(navigator: &Navigator) -> Self {
        let overlapping = navigator.physics().level.room.as_ref().is_some_and(|room| room.drawings.len() > 1);
        if navigator.graph.is_empty() || overlapping { Self::Grid } else { Self::Waypoints }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub goal: Goal,
    /// The zone that the goal is meant to be in, where its height leaves that open.
    pub zone: Option<u32>,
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
    pub options: RouteOptions,
}

impl Order {
    /// Those who are sent to one fixed spot gather there.
    pub fn gathering(&self, navigator: &Navigator) -> Option<Gathering> {
        let pos = match &self.goal {
            Goal::Field(goals) => return Some(Gathering::of(goals.key, 0)),
            Goal::Fixed(End::Position(pos)) => *pos,
            Goal::Fixed(End::Waypoint(id)) => navigator.waypoint(*id).ok()?.pos,
            Goal::Bot(_) | Goal::Obstruction(_) => return None,
        };
        let goals = Goals::new(Aim::At(Located { pos, zone: self.zone }), Vec::new());
        self.beyond.is_none().then(|| Gathering::of(goals.key, 0))
    }

    /// With no options.
    pub fn to(goal: Goal) -> Self {
        let options = RouteOptions::default();
        Self {
            goal,
            zone: None,
            within: None,
            beyond: None,
            timeout: None,
            to_goal: true,
            nearest: false,
            via: None,
            options,
        }
    }
}
