//! Queries on a graph in a level. [`Router::route`] joins the ends, finds a chain of links between
//! them, and cuts its corners.

use smallvec::SmallVec;

use super::buttons::{Hop, by_way_of_buttons};
use super::cache::{ChainQuery, RouteCache};
use super::connections::{Connection, by_way_of_connections};
use super::ends::{Join, JoinQuery, MAX_TRIES};
use super::graph::Graph;
use super::link::Cost;
use super::route::{End, Route, RouteError, RouterOptions, Stage};
use super::search::{Chain, RouteFilter, Terminal};
use super::smoothing::{
    CutJudge, cut_corners, shun_forbidding_ground, skirt_dear_ground, tighten_end_corners,
};
use super::waypoint::{Pair, WaypointId};
use crate::body::{Class, Leg, Move, Physics};
use crate::geometry::{MAX_PACKET_RAYS, Vec3};
use crate::nav::Nav;
use crate::nav::access::Access;
use crate::nav::costs::Costs;
use crate::nav::mesh::{MeshPoint, bounds_of_legs};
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
    pub connections: &'a [Connection],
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

    /// What the ground costs under some options.
    pub fn costs(self, options: &RouterOptions) -> Costs<'a> {
        let mut costs = Costs::new(self.physics(), &options.costs);
        costs.avoided = self.cache.avoided_spots(&self.nav.navcells, self.graph, &options.avoid);
        costs
    }

    /// Whether any waypoint has a tag.
    pub fn has_tag(self, tag: &str) -> bool {
        let only = RouteFilter { names: [tag.to_owned()].into(), ..RouteFilter::default() };
        self.cache.avoided_spots(&self.nav.navcells, self.graph, &only).is_some()
    }

    /// As [`Self::route`], but keeps off the fixtures that cannot be used now, and goes by way of the buttons that others need.
    /// It also takes the scripts' own links.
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
            let [from, to] = [start.map_or(from, End::Position), goal.map_or(to, End::Position)];
            let find = |[start, goal]: Hop| {
                self.route(start.map_or(from, End::Position), goal.map_or(to, End::Position), options)
            };
            let pos = |end| match end {
                End::Position(pos) => pos,
                End::Waypoint(id) => self.graph.get(id).map_or(Vec3::ZERO, |waypoint| waypoint.pos),
            };
            if self.connections.is_empty() {
                return find([None; 2]);
            }
            by_way_of_connections(
                self.nav.mesh.tiles(),
                self.connections,
                [pos(from), pos(to)],
                (&options.avoid, &self.costs(options)),
                find,
            )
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
        let costs = &self.costs(options);
        let cuts_corners =
            options.cut.unwrap_or_else(|| !self.is_tied_to_waypoints(from, to, options, costs));
        let walk = Leg { from: start.pos, to: goal.pos, movement: Move::Walk };
        let is_straight = cuts_corners
            && start.point.zip(goal.point).is_some_and(|(a, b)| mesh.tiles().is_straight_walk(a, b))
            && !mesh.tiles().passes_avoided(costs, &walk, [walk.from, walk.to]);
        let straight = is_straight.then(|| Route::along(self.class(), start.pos, [walk]));
        let is_cheapest = || {
            costs.is_plain()
                || costs.min_rate() >= 1.0
                    && mesh.tiles().excess_under(&costs.without_avoided().with_margin(), &walk) == 0.0
        };
        let mut route = match straight {
            Some(mut route) if is_cheapest() => {
                if !options.skip_needless_chain {
                    // The chain is only reported, so it is worth no search of the mesh and no retry.
                    let ends = Some(options.ends.unwrap_or(self.settings.ends));
                    let quick = RouterOptions { ends, seen_ends_only: true, ..options.clone() };
                    route.ids = self
                        .route_by_links([start, goal], &quick, costs)
                        .map_or(Vec::new(), |linked| linked.ids);
                }
                route
            }
            _ => match self.route_by_links([start, goal], options, costs) {
                Ok(linked) if !cuts_corners => linked,
                Ok(linked) => self.smoothed(linked, straight, options, costs),
                Err(error) => self.smoothed(straight.ok_or(error)?, None, options, costs),
            },
        };
        self.restore_given_ends(&mut route, from, to);
        Ok(route.priced(mesh.tiles(), costs))
    }

    /// A route with its corners cut and its walks bent round dear ground; or the `straight` walk between its ends, if that costs no more.
    pub fn smoothed(
        self,
        mut route: Route,
        straight: Option<Route>,
        options: &RouterOptions,
        costs: &Costs,
    ) -> Route {
        let mesh = &self.nav.mesh;
        let judge = CutJudge::new(mesh.tiles(), costs, &route);
        route.stages = cut_corners(&judge, &route.stages);
        if !options.seen_ends_only {
            tighten_end_corners(mesh, &judge, &mut route.stages);
        }
        if let Some(straight) =
            straight.filter(|straight| judge.allows(&straight.stages, || judge.price(&route.stages)))
        {
            route.stages = straight.stages;
        }
        if !(options.seen_ends_only || costs.is_plain() || costs.is_rough) {
            route.stages = skirt_dear_ground(&judge, &route.stages);
            if options.may_search_floor && judge.meets_forbidding_ground() {
                route.stages =
                    shun_forbidding_ground(mesh, &judge, options.link_kinds().on_foot(), &route.stages);
            }
        }
        route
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
            && self.costs(options).avoided.is_none()
    }

    /// The waypoint at which a route to a position would leave the graph.
    pub fn exit_for(self, pos: Vec3) -> Result<WaypointId, RouteError> {
        let goal = self.snap(End::Position(pos), RouteEnd::Goal)?;
        if self.graph.is_empty() {
            return Err(RouteError::EmptyGraph);
        }
        Ok(self.joins(goal, 1, &RouterOptions::default(), &Costs::plain(self.physics()))?[0].id)
    }

    /// All the waypoints at which a route might join or leave the graph, for a position on the floor.
    pub fn joined_to(self, pos: Vec3, which_end: RouteEnd) -> Vec<WaypointId> {
        let avoid = &RouteFilter::default();
        let costs = &Costs::plain(self.physics());
        let mesh = &self.nav.mesh;
        let query = JoinQuery {
            mesh,
            graph: self.graph,
            avoid,
            costs,
            pos,
            point: mesh.tiles().locate(pos),
            which_end,
        };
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
    fn is_tied_to_waypoints(self, from: End, to: End, options: &RouterOptions, costs: &Costs) -> bool {
        matches!((from, to), (End::Waypoint(_), End::Waypoint(_)))
            || options.ends.unwrap_or(self.settings.ends) == 1
            || !options.avoid.ids.is_empty()
            || costs.avoided.is_some()
    }

    /// The route with no corner cut. Unless the options fix the number, ends that fail are joined to more waypoints.
    fn route_by_links(
        self,
        [start, goal]: [SnappedEnd; 2],
        options: &RouterOptions,
        costs: &Costs,
    ) -> Result<Route, RouteError> {
        if self.is_cut_off(start) {
            return Err(RouteError::CutOff(RouteEnd::Start, start.pos));
        } else if self.is_cut_off(goal) {
            // A fault at the start is told first, as it is when the goal has to be tried.
            self.joins(start, 1, options, costs)?;
            return Err(RouteError::CutOff(RouteEnd::Goal, goal.pos));
        }
        let attempt = |count| {
            let entries = self.joins(start, count, options, costs)?;
            let exits = self.joins(goal, count, options, costs)?;
            let terminals = |joins: &[Join]| self.terminals(joins, costs);
            let query = ChainQuery::new(terminals(&entries), terminals(&exits), options.avoid.clone());
            let ids = |joins: &[Join]| joins.iter().map(|join| join.id).collect();
            match self.cache.cheapest_chain(self.nav, self.graph, query, costs) {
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

    fn terminals(self, joins: &[Join], costs: &Costs) -> Vec<Terminal> {
        if costs.is_plain() {
            return joins.iter().map(|join| (join.id, join.cost())).collect();
        }
        let legs = joins.iter().flat_map(|join| &join.stages).map(|stage| &stage.leg);
        let local = costs.without_avoided().near(bounds_of_legs(legs));
        let price =
            |join: &Join| join.stages.iter().map(|stage| stage.price(self.nav.mesh.tiles(), &local)).sum();
        joins.iter().map(|join| (join.id, Cost::from_seconds(price(join)))).collect()
    }

    fn joins(
        self,
        end: SnappedEnd,
        count: usize,
        options: &RouterOptions,
        costs: &Costs,
    ) -> Result<Vec<Join>, RouteError> {
        let SnappedEnd { given, pos, point, which_end } = end;
        if let End::Waypoint(id) = given {
            return Ok(vec![Join { id, stages: SmallVec::new(), is_direct: true }]);
        }
        let avoid = &options.avoid;
        let query =
            JoinQuery { mesh: &self.nav.mesh, graph: self.graph, avoid, costs, pos, point, which_end };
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
        Route { start, stages, ids, unseen_ends: unseen.map(|(_, pos)| pos).collect(), toll: 0.0 }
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
