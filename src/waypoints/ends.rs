//! Joining a route's start and goal to the graph.

use smallvec::{SmallVec, smallvec};

use super::graph::Graph;
use super::link::Cost;
use super::route::Stage;
use super::search::RouteFilter;
use super::waypoint::WaypointId;
use crate::body::{Leg, Move, Physics, prove_leg};
use crate::geometry::Vec3;
use crate::nav::costs::Costs;
use crate::nav::mesh::{LinkKinds, MeshOptions, MeshPoint, NavMesh};
use crate::nav::navcells::RouteEnd;

/// How many of the nearest waypoints are tried for each join that is wanted, and in all.
const TRIES_PER_JOIN: usize = 6;
pub const MAX_TRIES: usize = 256;
/// An end is taken to be hemmed in by what is avoided once so many ways over the mesh have passed it.
const MAX_REFUSALS: usize = 8;
/// A join over the mesh may be this many times as long as the shortest, and so many body widths more.
const MAX_JOIN_STRETCH: f64 = 1.5;
const MAX_JOIN_EXTRA: f64 = 8.0;

/// The way between one end of a route and one waypoint.
#[derive(Clone, Debug)]
pub struct Join {
    pub id: WaypointId,
    /// In the order of travel.
    pub stages: SmallVec<[Stage; 1]>,
    /// True for one straight leg to a waypoint in sight, false for a way found over the navmesh.
    pub is_direct: bool,
}

impl Join {
    pub fn cost(&self) -> Cost {
        self.stages.iter().map(|stage| stage.cost).sum()
    }
}

/// A search for the joins of one end.
pub struct JoinQuery<'a> {
    pub mesh: &'a NavMesh,
    pub graph: &'a Graph,
    pub avoid: &'a RouteFilter,
    pub costs: &'a Costs<'a>,
    /// The end, already on the floor.
    pub pos: Vec3,
    /// Its place on the mesh, if it has one.
    pub point: Option<MeshPoint>,
    pub which_end: RouteEnd,
}

impl JoinQuery<'_> {
    /// Up to `count` of the nearest waypoints that are in sight and a straight walk or swim away.
    pub fn direct(&self, count: usize) -> Vec<Join> {
        let physics = self.mesh.physics();
        let is_swimming = self.point.is_none() && physics.is_swimming(self.pos);
        let mut joins = Vec::new();
        for (tries, (id, waypoint)) in self.candidates().enumerate() {
            if joins.len() == count || (!joins.is_empty() && tries >= count.saturating_mul(TRIES_PER_JOIN)) {
                break;
            }
            let (from, to) = self.which_end.in_travel_order(self.pos, waypoint);
            let leg = Leg { from, to, movement: if is_swimming { Move::Swim } else { Move::Walk } };
            if !self.is_avoided(id)
                && (is_swimming || self.point.is_some_and(|point| self.mesh.can_walk_from(point, waypoint)))
                && physics.sees(self.pos, waypoint)
                && self.is_allowed(&[leg])
                && let Some(stage) = self.stage_for(leg)
            {
                joins.push(Join { id, stages: smallvec![stage], is_direct: true });
            }
        }
        joins
    }

    /// Up to `count` of the waypoints that are nearest over the navmesh, for an end with no direct join.
    pub fn over_mesh(&self, count: usize) -> Vec<Join> {
        let class = &self.mesh.physics().class;
        let kinds = LinkKinds::ON_FOOT
            .without(|kind| self.avoid.names.contains(kind))
            .without_fixtures(self.avoid.fixtures);
        let mut options = MeshOptions { kinds, ..MeshOptions::ANY_MOVE };
        let (mut joins, mut costs, mut refusals) = (Vec::new(), Vec::new(), 0);
        for (id, waypoint) in self.candidates().filter(|&(id, _)| !self.is_avoided(id)) {
            if waypoint.distance(self.pos) > options.max_cost || refusals == MAX_REFUSALS {
                break;
            }
            let (from, to) = self.which_end.in_travel_order(self.pos, waypoint);
            let Ok(path) = self.mesh.path(from, to, &options) else { continue };
            if !self.is_allowed(&path.legs) {
                refusals += 1;
            } else {
                costs.insert(costs.partition_point(|&cost| cost < path.cost), path.cost);
                let last_wanted = costs.get(count - 1).copied().unwrap_or(f64::INFINITY);
                options.max_cost =
                    last_wanted.min(MAX_JOIN_STRETCH * costs[0] + MAX_JOIN_EXTRA * class.size());
                joins.push(Join { id, stages: Stage::along_mesh(class, &path).collect(), is_direct: false });
            }
        }
        joins.sort_by_key(Join::cost);
        joins.truncate(count);
        joins
    }

    /// The navmesh would take a waypoint just inside an obstruction for the floor beside it, so those are left out.
    fn candidates(&self) -> impl Iterator<Item = (WaypointId, Vec3)> {
        let Physics { level, hull, .. } = self.mesh.physics();
        let is_free = |&(_, pos): &(WaypointId, Vec3)| level.obstructions().blocking_at(hull, pos).is_none();
        self.graph.nearest_first(self.pos).take(MAX_TRIES).filter(is_free)
    }

    /// Water has no polygons, so a swim is simulated.
    fn stage_for(&self, leg: Leg) -> Option<Stage> {
        let physics = self.mesh.physics();
        if leg.movement == Move::Walk {
            return Some(Stage::unlinked(&physics.class, leg));
        }
        let proof = prove_leg(physics, leg).ok()?;
        Some(Stage { leg, cost: Cost::from_seconds(proof.seconds), link: None })
    }

    fn is_avoided(&self, id: WaypointId) -> bool {
        !self.avoid.is_empty()
            && self.graph.get(id).is_some_and(|waypoint| self.avoid.excludes_waypoint(waypoint))
    }

    /// Whether a join by these legs keeps clear of all that is avoided.
    fn is_allowed(&self, legs: &[Leg]) -> bool {
        if self.avoid.is_empty() {
            return true;
        }
        let passes_avoided = |leg| self.mesh.tiles().passes_avoided(self.costs, leg, [self.pos; 2]);
        let is_avoided_kind =
            |leg: &Leg| leg.movement != Move::Walk && self.avoid.names.contains(leg.movement.kind());
        !legs.iter().any(|leg| is_avoided_kind(leg) || passes_avoided(leg))
    }
}
