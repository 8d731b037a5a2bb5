//! Joining a route's start and goal to the graph.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::link::Cost;
use super::route::Stage;
use super::search::RouteFilter;
use super::waypoint::WaypointId;
use crate::body::{Leg, Move, prove_leg};
use crate::geometry::{Vec3, nearest_on_segment};
use crate::nav::navcells::{Flood, Navcells, RouteEnd};

/// How many of the nearest waypoints are tried for each join that is wanted, and in all.
pub const TRIES_PER_JOIN: usize = 6;
const MAX_TRIES: usize = 256;
/// In body widths: how far a join keeps from a waypoint that is avoided.
const AVOID_RADIUS: f64 = 2.0;
/// The share of its least distance from an avoided waypoint that a join must keep, which allows for rounding.
const AVOID_SLACK: f64 = 0.99;

/// The way between one end of a route and one waypoint.
#[derive(Clone, Debug)]
pub struct Join {
    pub id: WaypointId,
    /// In the order of travel.
    pub stages: Vec<Stage>,
    /// True for one straight leg to a waypoint in sight, false for a way found over the navcells.
    pub is_direct: bool,
}

impl Join {
    pub fn cost(&self) -> Cost {
        self.stages.iter().map(|stage| stage.cost).sum()
    }
}

/// A search for the joins of one end.
pub struct JoinQuery<'a> {
    pub navcells: &'a Navcells,
    pub graph: &'a Graph,
    pub avoid: &'a RouteFilter,
    /// The end, already on the floor.
    pub pos: Vec3,
    pub which_end: RouteEnd,
}

impl JoinQuery<'_> {
    /// Up to `count` of the nearest waypoints that are in sight and a straight walk or swim away.
    pub fn direct(&self, count: usize) -> Vec<Join> {
        let physics = &self.navcells.physics;
        let movement = if physics.is_swimming(self.pos) { Move::Swim } else { Move::Walk };
        let mut joins = Vec::new();
        for (tries, (id, waypoint)) in self.graph.nearest_first(self.pos).take(MAX_TRIES).enumerate() {
            if joins.len() == count || (!joins.is_empty() && tries >= count.saturating_mul(TRIES_PER_JOIN)) {
                break;
            }
            let (from, to) = in_travel_order(self.pos, waypoint, self.which_end);
            let leg = Leg { from, to, movement };
            if physics.sees(self.pos, waypoint)
                && self.is_allowed(id, &[leg])
                && let Some(stage) = self.try_leg(leg)
            {
                joins.push(Join { id, stages: vec![stage], is_direct: true });
            }
        }
        joins
    }

    /// Up to `count` of the waypoints that are nearest over the navcells, for an end with no direct join.
    pub fn over_navcells(&self, count: usize) -> Vec<Join> {
        let class = &self.navcells.physics.class;
        let nearest = self.graph.nearest_first(self.pos).take(MAX_TRIES);
        let mut candidates: FxHashMap<_, _> =
            nearest.filter_map(|(id, pos)| Some((self.navcells.floors_near(pos).next()?, id))).collect();
        let mut flood = Flood::new(self.navcells, self.pos, self.which_end);
        let mut joins = Vec::new();
        let mut max_distance = f64::INFINITY;
        while joins.len() < count
            && !candidates.is_empty()
            && let Some((spot, distance)) = flood.next()
            && distance <= max_distance
        {
            let Some(id) = candidates.remove(&spot) else { continue };
            let (from, to) = in_travel_order(self.pos, self.graph.pos(id), self.which_end);
            let legs = self.navcells.legs_along(from, &flood.path_to(spot), to);
            if self.is_allowed(id, &legs) {
                let stages = legs.into_iter().map(|leg| Stage::unlinked(class, leg)).collect();
                joins.push(Join { id, stages, is_direct: false });
                max_distance = max_distance.min(1.5 * distance + 8.0 * class.size());
            }
        }
        joins
    }

    /// The stage for a leg that the body can travel. Water has no navcells, so a swim is simulated.
    fn try_leg(&self, leg: Leg) -> Option<Stage> {
        let physics = &self.navcells.physics;
        if leg.movement == Move::Walk {
            return self.navcells.can_walk(leg.from, leg.to).then(|| Stage::unlinked(&physics.class, leg));
        }
        let proof = prove_leg(physics, leg).ok()?;
        Some(Stage { leg, cost: Cost::from_seconds(proof.seconds), link: None })
    }

    /// Whether a join to waypoint `id` by these legs keeps clear of all that is avoided.
    fn is_allowed(&self, id: WaypointId, legs: &[Leg]) -> bool {
        if self.avoid.is_empty() {
            return true;
        }
        let is_avoided =
            |id| self.graph.get(id).is_some_and(|waypoint| self.avoid.excludes_waypoint(waypoint));
        let radius = AVOID_RADIUS * self.navcells.physics.class.size();
        // A join may start or end near an avoided waypoint, so long as it gets no nearer.
        let min_distance = |other: Vec3| {
            radius.min(other.distance(self.pos)).min(other.distance(self.graph.pos(id))) * AVOID_SLACK
        };
        let passes_avoided = |&Leg { from, to, .. }: &Leg| {
            self.graph.within(from.midpoint(to), from.distance(to) / 2.0 + radius).any(|(other, pos)| {
                is_avoided(other) && nearest_on_segment(from, to, pos).distance(pos) < min_distance(pos)
            })
        };
        let is_avoided_kind =
            |leg: &Leg| leg.movement != Move::Walk && self.avoid.names.contains(leg.movement.kind());
        !is_avoided(id) && !legs.iter().any(|leg| is_avoided_kind(leg) || passes_avoided(leg))
    }
}

pub fn in_travel_order(end: Vec3, waypoint: Vec3, which_end: RouteEnd) -> (Vec3, Vec3) {
    match which_end {
        RouteEnd::Start => (end, waypoint),
        RouteEnd::Goal => (waypoint, end),
    }
}
