//! A route, the options that shape one, and the reasons for there being none.

use super::graph::Graph;
use super::link::Cost;
use super::search::RouteFilter;
use super::waypoint::{Pair, UnknownWaypoint, WaypointId};
use crate::body::{Class, Leg, Move, StandError};
use crate::geometry::Vec3;
use crate::nav::grid::Path;
use crate::nav::navcells::RouteEnd;

/// The start or the goal of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Position(Vec3),
    Waypoint(WaypointId),
}

impl End {
    pub fn waypoint(self) -> Option<WaypointId> {
        match self {
            Self::Waypoint(id) => Some(id),
            Self::Position(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RouterOptions {
    /// How many waypoints to try at each end, in place of the config's number.
    pub ends: Option<usize>,
    /// Whether to cut corners. By default they are cut unless the caller has tied the route to its
    /// waypoints: by ids at both ends, by `ends` of 1, or by waypoints to avoid.
    pub cut: Option<bool>,
    pub avoid: RouteFilter,
    /// Joins each end only to waypoints that are in sight and a straight walk away, and turns only
    /// at waypoints. Such a route measures the graph alone.
    pub seen_ends_only: bool,
    /// Where the goal is a straight walk away, skips the search and leaves [`Route::ids`] empty.
    pub skip_needless_chain: bool,
}

/// One leg of a route, with its cost.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub leg: Leg,
    pub cost: Cost,
    /// The link that the leg follows. A leg that joins an end or cuts a corner has none.
    pub link: Option<Pair>,
}

impl Stage {
    /// A leg that follows no link, so its cost is an estimate and not a proof's.
    pub fn unlinked(class: &Class, leg: Leg) -> Self {
        let mut cost = Cost::for_walk(class, leg.from, leg.to).times(1.0 / leg.movement.speed_share());
        let upward_speed = if matches!(leg.movement, Move::Jump { .. }) { class.jump } else { 0.0 };
        if leg.movement != Move::Walk
            && let Some(seconds) = class.flight_time(upward_speed, leg.to.z - leg.from.z)
        {
            cost = cost.max(Cost::from_seconds(seconds));
        }
        Self { leg, cost, link: None }
    }

    pub fn walk(class: &Class, from: Vec3, to: Vec3) -> Self {
        Self::unlinked(class, Leg { from, to, movement: Move::Walk })
    }

    /// A stage for each link in a chain of waypoints.
    pub fn along_links(graph: &Graph, ids: &[WaypointId]) -> impl Iterator<Item = Self> {
        ids.array_windows().filter_map(|&[from, to]| {
            let link = graph.link(from, to)?;
            let leg = Leg { from: graph.pos(from), to: graph.pos(to), movement: link.movement };
            Some(Self { leg, cost: link.cost, link: Some((from, to)) })
        })
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    pub start: Vec3,
    pub stages: Vec<Stage>,
    /// The chain of waypoints that the search chose. The stages may cut past some of them.
    pub ids: Vec<WaypointId>,
    /// The ends that had no waypoint in sight and a straight walk away.
    pub unseen_ends: Vec<Vec3>,
}

impl Route {
    /// A route that uses no waypoints.
    pub fn along(class: &Class, start: Vec3, legs: impl IntoIterator<Item = Leg>) -> Self {
        let stages = legs.into_iter().map(|leg| Stage::unlinked(class, leg)).collect();
        Self { start, stages, ids: Vec::new(), unseen_ends: Vec::new() }
    }

    pub fn from_path(class: &Class, path: &Path) -> Self {
        Self::along(class, path.points[0].pos, path.legs())
    }

    pub fn end(&self) -> Vec3 {
        self.stages.last().map_or(self.start, |stage| stage.leg.to)
    }

    pub fn points(&self) -> Vec<Vec3> {
        [self.start].into_iter().chain(self.stages.iter().map(|stage| stage.leg.to)).collect()
    }

    pub fn length(&self) -> f64 {
        // `sum` gives -0.0 for no stages, which would be printed.
        self.stages.iter().fold(0.0, |sum, stage| sum + stage.leg.length())
    }

    pub fn seconds(&self) -> f64 {
        self.stages.iter().map(|stage| stage.cost).sum::<Cost>().seconds()
    }
}

/// Why the waypoints give no route. A [`RouteEnd`] says which end is at fault.
#[derive(Clone, Debug)]
pub enum RouteError {
    EmptyGraph,
    Unknown(UnknownWaypoint),
    CannotStand(RouteEnd, Vec3, StandError),
    /// The body cannot get between this position and any waypoint.
    CutOff(RouteEnd, Vec3),
    /// No chain of links leads from any of the `entries` to any of the `exits`.
    Gap {
        entries: Vec<WaypointId>,
        exits: Vec<WaypointId>,
    },
}
