//! Queries on a graph in a level. [`Router::route`] joins the ends, finds a chain of links between
//! them, and cuts its corners.

use smallvec::SmallVec;

use super::buttons::by_way_of_buttons;
use super::cache::{ChainQuery, RouteCache};
use super::ends::{Join, JoinQuery, MAX_TRIES};
use super::graph::Graph;
use super::link::Cost;
use super::route::{End, Route, RouteError, RouterOptions, Stage};
use super::search::{Chain, RouteFilter};
use super::smoothing::{cut_corners, tighten_end_corners};
use super::waypoint::{Pair, WaypointId};
use crate::body::{Class, Leg, Move, Physics};
use crate::geometry::{MAX_PACKET_RAYS, Vec3};
use crate::nav::Nav;
use crate::nav::access::Access;
use crate::nav::mesh::MeshPoint;
use crate::nav::navcells::RouteEnd;

/// When the nearest waypoints at the ends give no route, this many times as many are tried.
const RETRY_FACTOR: usize = 4;

/// The config's settings for one class's navigation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NavSettings {
    /// A link is not made where a route takes at most this many times as long.
    pub detour: f64,
    /// How many waypoints are tried at each end of a route.
    pub ends: usize,
    pub cache_bytes: usize,
    /// The most columns that a class's whole grid may have.
    pub max_cells: usize,
    pub flow_bytes: usize,
}

/// All that a query reads, borrowed. Any number of threads may query at once.
#[derive(Clone, Copy)]
pub struct Router<'a> {
    pub nav: &'a Nav,
    pub graph: &'a Graph,
    pub cache: &'a RouteCache,
    pub settings: &'a NavSettings,
}

/// An end of a route, with the position on the floor that stands for it.
#[derive(Clone, Copy)]
struct SnappedEnd {
    given: End,
    pos: Vec3,
    point: Option<MeshPoint>,
    which_end: RouteEnd,
}

impl<'a> Router<'a> {
    pub fn physics(self) -> &'a Physics {
        self.nav.physics()
    }

    pub fn class(self) -> &'a Class {
        self.nav.class()
    }

    /// As [`Self::route`], but keeps off the fixtures that cannot be used now, and goes by way of the buttons that others need.
    pub fn route_for(
        self,
        access: Access,
        [from, to]: [End; 2],
        options: &RouterOptions,
    ) -> Result<Route, RouteError> {
        if options.seen_ends_only {
            return self.route(from, to, options);
        }
        by_way_of_buttons(&self.nav.mesh, access, options, |[start, goal], options| {
            self.route(start.map_or(from, End::Position), goal.map_or(to, End::Position), options)
        })
    }

    /// The route if every fixture were ready.
    pub fn route(self, from: End, to: End, options: &RouterOptions) -> Result<Route, RouteError> {
        if self.graph.is_empty() {
            return Err(RouteError::EmptyGraph);
        }
        let mesh = &self.nav.mesh;
        let start = self.snap(from, RouteEnd::Start)?;
        let goal = self.snap(to, RouteEnd::Goal)?;
        let cuts_corners = options.cut.unwrap_or_else(|| !self.is_tied_to_waypoints(from, to, options));
        let mut route;
        if cuts_corners
            && start.point.zip(goal.point).is_some_and(|(a, b)| mesh.tiles().is_straight_walk(a, b))
        {
            let walk = Leg { from: start.pos, to: goal.pos, movement: Move::Walk };
            route = Route::along(self.class(), start.pos, [walk]);
            if !options.skip_needless_chain {
                // The chain is only reported, so it is worth no search of the mesh and no retry.
                let ends = Some(options.ends.unwrap_or(self.settings.ends));
                let quick = RouterOptions { ends, seen_ends_only: true, ..options.clone() };
                route.ids = self.route_by_links(start, goal, &quick).map_or(Vec::new(), |linked| linked.ids);
            }
        } else {
            route = self.route_by_links(start, goal, options)?;
            if cuts_corners {
                route.stages = cut_corners(mesh, &route.stages);
                if !options.seen_ends_only {
                    tighten_end_corners(mesh, &mut route.stages);
                }
            }
        }
        self.restore_given_ends(&mut route, from, to);
        Ok(route)
    }

    /// Where the body stands at one end of a route.
    pub fn end_position(self, end: End, which_end: RouteEnd) -> Result<Vec3, RouteError> {
        Ok(self.snap(end, which_end)?.pos)
    }

    /// Whether a route with no `via` goes over the floor, when the waypoints have given this error. It does not if
    /// the caller has asked for something that only waypoints can do.
    pub fn floor_may_stand_in(self, error: &RouteError, options: &RouterOptions) -> bool {
        matches!(error, RouteError::Gap { .. } | RouteError::CutOff(..) | RouteError::Impassable(_))
            && !options.seen_ends_only
            && !self.avoids_waypoints(&options.avoid)
    }

    /// The waypoint at which a route to a position would leave the graph.
    pub fn exit_for(self, pos: Vec3) -> Result<WaypointId, RouteError> {
        let goal = self.snap(End::Position(pos), RouteEnd::Goal)?;
        if self.graph.is_empty() {
            return Err(RouteError::EmptyGraph);
        }
        Ok(self.joins(goal, 1, &RouterOptions::default())?[0].id)
    }

    /// All the waypoints at which a route might join or leave the graph, for a position on the floor.
    pub fn joined_to(self, pos: Vec3, which_end: RouteEnd) -> Vec<WaypointId> {
        let avoid = &RouteFilter::default();
        let mesh = &self.nav.mesh;
        let query =
            JoinQuery { mesh, graph: self.graph, avoid, pos, point: mesh.tiles().locate(pos), which_end };
        let mut joins = query.direct(RETRY_FACTOR * self.settings.ends);
        if joins.is_empty() {
            joins = query.over_mesh(self.settings.ends);
        }
        joins.iter().map(|join| join.id).collect()
    }

    /// Whether links lead from one waypoint to another for at most `limit`, obstructed or not.
    pub fn connects(self, (from, to): Pair, avoid: &RouteFilter, limit: Cost) -> bool {
        self.cache.search(self.graph, &[(from, Cost(0))], &[(to, Cost(0))], avoid, limit).is_some()
    }

    /// The waypoints in sight within `range`, nearest first.
    pub fn visible(self, pos: Vec3, range: f64) -> impl Iterator<Item = (WaypointId, Vec3)> {
        let mut nearest = self.graph.within(pos, range);
        // Rays are cast in batches, which start small since some callers want only the first few.
        let mut batch_size = 4;
        let next_batch = move || {
            let batch: Vec<_> = nearest.by_ref().take(batch_size).collect();
            if batch.is_empty() {
                return None;
            }
            batch_size = MAX_PACKET_RAYS.min(4 * batch_size);
            let seen = self.physics().sees_each(pos, batch.iter().map(|&(_, other)| other));
            Some(batch.into_iter().zip(seen).filter_map(|(waypoint, is_seen)| is_seen.then_some(waypoint)))
        };
        std::iter::from_fn(next_batch).flatten()
    }

    /// The nearest waypoint within the class's sight that a body at `pos` can see and walk straight to.
    pub fn nearest_walkable(self, pos: Vec3, except: Option<WaypointId>) -> Option<WaypointId> {
        let point = self.nav.mesh.tiles().locate(pos)?;
        let others = self.graph.within(pos, self.class().sight).filter(|&(id, _)| Some(id) != except);
        let mut nearest = others.take(MAX_TRIES);
        let (id, _) = nearest
            .find(|&(_, to)| self.nav.mesh.can_walk_from(point, to) && self.physics().sees(pos, to))?;
        Some(id)
    }

    fn snap(self, given: End, which_end: RouteEnd) -> Result<SnappedEnd, RouteError> {
        let mesh = &self.nav.mesh;
        let (pos, point) = match given {
            End::Waypoint(id) => {
                let pos = self.graph.waypoint(id).map_err(RouteError::Unknown)?.pos;
                (pos, mesh.tiles().locate(pos))
            }
            End::Position(pos) => {
                mesh.stand(pos).map_err(|error| RouteError::CannotStand(which_end, pos, error))?
            }
        };
        Ok(SnappedEnd { given, pos, point, which_end })
    }

    /// Whether the caller has said something about waypoints that cutting corners would go against.
    fn is_tied_to_waypoints(self, from: End, to: End, options: &RouterOptions) -> bool {
        matches!((from, to), (End::Waypoint(_), End::Waypoint(_)))
            || options.ends.unwrap_or(self.settings.ends) == 1
            || self.avoids_waypoints(&options.avoid)
    }

    fn avoids_waypoints(self, avoid: &RouteFilter) -> bool {
        let is_tag = |name: &String| {
            !Move::KINDS.contains(&name.as_str())
                && self.graph.waypoints().any(|waypoint| waypoint.tags.contains(name))
        };
        !avoid.ids.is_empty() || avoid.names.iter().any(is_tag)
    }

    /// The route with no corner cut. Unless the options fix the number, ends that fail are joined to more waypoints.
    fn route_by_links(
        self,
        start: SnappedEnd,
        goal: SnappedEnd,
        options: &RouterOptions,
    ) -> Result<Route, RouteError> {
        if self.is_cut_off(start) {
            return Err(RouteError::CutOff(RouteEnd::Start, start.pos));
        } else if self.is_cut_off(goal) {
            // A fault at the start is told first, as it is when the goal has to be tried.
            self.joins(start, 1, options)?;
            return Err(RouteError::CutOff(RouteEnd::Goal, goal.pos));
        }
        let attempt = |count| {
            let entries = self.joins(start, count, options)?;
            let exits = self.joins(goal, count, options)?;
            let terminals = |joins: &[Join]| joins.iter().map(|join| (join.id, join.cost())).collect();
            let query = ChainQuery::new(terminals(&entries), terminals(&exits), options.avoid.clone());
            let ids = |joins: &[Join]| joins.iter().map(|join| join.id).collect();
            match self.cache.cheapest_chain(&self.nav.navcells, self.graph, query) {
                Some(chain) => Ok(self.assemble(start.pos, &entries, chain, &exits, goal.pos)),
                None => Err(RouteError::Gap {
                    entries: ids(&entries),
                    exits: ids(&exits),
                    ends: [start.pos, goal.pos],
                }),
            }
        };
        let count = options.ends.unwrap_or(self.settings.ends);
        let has_position = start.given.waypoint().is_none() || goal.given.waypoint().is_none();
        let may_retry = options.ends.is_none() && count > 1 && has_position;
        match attempt(count) {
            Err(RouteError::Gap { .. }) if may_retry => attempt(count.saturating_mul(RETRY_FACTOR)),
            outcome => outcome,
        }
    }

    /// Whether an end is known to be confined to floor that has no waypoint, so that no join need be tried.
    fn is_cut_off(self, SnappedEnd { given, point, which_end, .. }: SnappedEnd) -> bool {
        let Nav { mesh, navcells, .. } = self.nav;
        let point = point.filter(|_| given.waypoint().is_none());
        let Some(closure) = point.and_then(|point| mesh.known_closure(point, which_end)) else {
            return false;
        };
        self.cache.lacks_waypoints(navcells, self.graph, closure.id, || {
            !mesh.joins_any(
                &closure,
                self.graph.waypoints().map(|waypoint| waypoint.pos),
                which_end.opposite(),
            )
        })
    }

    fn joins(self, end: SnappedEnd, count: usize, options: &RouterOptions) -> Result<Vec<Join>, RouteError> {
        let SnappedEnd { given, pos, point, which_end } = end;
        if let End::Waypoint(id) = given {
            return Ok(vec![Join { id, stages: SmallVec::new(), is_direct: true }]);
        }
        let avoid = &options.avoid;
        let query = JoinQuery { mesh: &self.nav.mesh, graph: self.graph, avoid, pos, point, which_end };
        let mut joins = query.direct(count);
        if joins.is_empty() && !options.seen_ends_only {
            joins = query.over_mesh(count);
        }
        if joins.is_empty() { Err(RouteError::CutOff(which_end, pos)) } else { Ok(joins) }
    }

    fn assemble(self, start: Vec3, entries: &[Join], chain: Chain, exits: &[Join], goal: Vec3) -> Route {
        let ids = chain.ids;
        let entry =
            entries.iter().find(|join| Some(&join.id) == ids.first()).expect("a chain starts at an entry");
        let exit = exits.iter().find(|join| Some(&join.id) == ids.last()).expect("a chain ends at an exit");
        let has_length = |stage: &&Stage| stage.leg.from != stage.leg.to;
        let mut stages: Vec<_> = entry.stages.iter().filter(has_length).copied().collect();
        stages.extend(Stage::along_links(self.graph, &ids));
        stages.extend(exit.stages.iter().filter(has_length));
        let unseen = [(entry, start), (exit, goal)].into_iter().filter(|(join, _)| !join.is_direct);
        Route { start, stages, ids, unseen_ends: unseen.map(|(_, pos)| pos).collect() }
    }

    /// Makes a route begin and end at exactly the positions given, where those were very nearly on the floor.
    fn restore_given_ends(self, route: &mut Route, from: End, to: End) {
        let restored = |end: End, feet: Vec3| match end {
            End::Position(given) => self.physics().as_given(given, feet),
            End::Waypoint(_) => feet,
        };
        route.start = restored(from, route.start);
        if let Some(first) = route.stages.first_mut() {
            first.leg.from = route.start;
        }
        if let Some(last) = route.stages.last_mut() {
            last.leg.to = restored(to, last.leg.to);
        }
    }
}
