//! A route, the options that shape one, and the reasons for there being none.

use super::graph::Graph;
use super::link::Cost;
use super::search::RouteFilter;
use super::waypoint::{Pair, UnknownWaypoint, WaypointId};
use crate::body::{Class, Leg, Move, StandError, total_length};
use crate::geometry::Vec3;
use crate::nav::access::Impassable;
use crate::nav::costs::{CostFilter, Costs, LocalCosts};
use crate::nav::grid::Path;
use crate::nav::mesh::{GroundTracer, LinkKinds, MeshPath, NavMesh, Tiles, bounds_of_legs};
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
    pub costs: CostFilter,
    /// Whether a route that crosses forbidding ground is worth a search of the floor.
    pub may_search_floor: bool,
    /// Joins each end only to waypoints that are in sight and a straight walk away, and turns only
    /// at waypoints. Such a route measures the graph alone.
    pub seen_ends_only: bool,
    /// Where the goal is a straight walk away, skips the search and leaves [`Route::ids`] empty.
    pub skip_needless_chain: bool,
    /// The speed at which a way over the navmesh has to take its links, if that is not the class's.
    pub speed: Option<f64>,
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

    /// In seconds, with what the ground adds.
    pub fn price(&self, tiles: &Tiles, costs: &LocalCosts) -> f64 {
        self.cost.seconds() * (1.0 + tiles.excess(costs, &self.leg))
    }

    pub fn along_mesh(class: &Class, path: &MeshPath) -> impl Iterator<Item = Self> {
        let mut link_seconds = path.link_seconds.iter();
        path.legs.iter().map(move |&leg| {
            let seconds = if leg.movement == Move::Walk { None } else { link_seconds.next() };
            match seconds {
                Some(&seconds) => Self { leg, cost: Cost::from_seconds(seconds), link: None },
                None => Self::unlinked(class, leg),
            }
        })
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
    /// The seconds that the ground's costs add. Below 0 for cheap ground.
    pub toll: f64,
}

impl Route {
    /// A route that uses no waypoints.
    pub fn along(class: &Class, start: Vec3, legs: impl IntoIterator<Item = Leg>) -> Self {
        let stages = legs.into_iter().map(|leg| Stage::unlinked(class, leg)).collect();
        Self { start, stages, ids: Vec::new(), unseen_ends: Vec::new(), toll: 0.0 }
    }

    pub fn from_path(class: &Class, path: &Path) -> Self {
        Self::along(class, path.points[0].pos, path.legs())
    }

    pub fn to_path(&self) -> Path {
        let moves = self.stages.iter().map(|stage| stage.leg.movement).collect();
        Path {
            points: self.points().into_iter().map(Into::into).collect(),
            moves,
            cost: self.length() * self.price() / self.seconds().max(f64::MIN_POSITIVE),
            shortfall: None,
        }
    }

    pub fn from_mesh(class: &Class, path: &MeshPath) -> Self {
        Self { stages: Stage::along_mesh(class, path).collect(), ..Self::along(class, path.start, []) }
    }

    pub fn end(&self) -> Vec3 {
        self.stages.last().map_or(self.start, |stage| stage.leg.to)
    }

    pub fn points(&self) -> Vec<Vec3> {
        [self.start].into_iter().chain(self.stages.iter().map(|stage| stage.leg.to)).collect()
    }

    /// The legs, with each walk split where the ground rises or falls. A body needs only the stages' ends.
    pub fn legs_over_ground(&self, mesh: &NavMesh) -> Vec<Leg> {
        let mut tracer = GroundTracer::new(mesh.tiles());
        let mut legs = Vec::with_capacity(2 * self.stages.len());
        for &Stage { mut leg, .. } in &self.stages {
            if leg.movement == Move::Walk {
                tracer.trace(leg.from, leg.to, |point| {
                    legs.push(Leg { to: point, ..leg });
                    leg.from = point;
                });
            } else {
                tracer.leave_ground();
            }
            legs.push(leg);
        }
        legs
    }

    /// From each stage's start straight to its end.
    pub fn length(&self) -> f64 {
        total_length(self.legs())
    }

    pub fn seconds(&self) -> f64 {
        self.stages.iter().map(|stage| stage.cost).sum::<Cost>().seconds()
    }

    /// The seconds, and what the ground adds.
    pub fn price(&self) -> f64 {
        self.seconds() + self.toll
    }

    pub fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.stages.iter().map(|stage| &stage.leg)
    }

    /// The same route, with its toll under some costs.
    pub fn priced(mut self, tiles: &Tiles, costs: &Costs) -> Self {
        self.toll = 0.0;
        if !costs.is_plain() {
            let local = costs.without_avoided().near(bounds_of_legs(self.legs()));
            self.toll =
                self.stages.iter().map(|stage| stage.cost.seconds() * tiles.excess(&local, &stage.leg)).sum();
        }
        self
    }

    /// Goes on by another route, which starts where this one ends.
    pub fn extend(&mut self, onward: Self) {
        self.stages.extend(onward.stages);
        self.ids.extend(onward.ids);
        self.ids.dedup();
        self.unseen_ends.extend(onward.unseen_ends);
        self.toll += onward.toll;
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
    Impassable(Impassable),
    /// No chain of links leads from any of the `entries` to any of the `exits`.
    Gap {
        entries: Vec<WaypointId>,
        exits: Vec<WaypointId>,
        /// The start and the goal.
        ends: [Vec3; 2],
    },
}

impl From<Impassable> for RouteError {
    fn from(impassable: Impassable) -> Self {
        Self::Impassable(impassable)
    }
}

impl RouterOptions {
    /// The links that a way over the navmesh may take.
    pub fn link_kinds(&self) -> LinkKinds {
        let all = LinkKinds::ALL.at_speed(self.speed).without_fixtures(self.avoid.fixtures);
        if self.avoid.names.is_empty() { all } else { all.without(|kind| self.avoid.names.contains(kind)) }
    }
}
