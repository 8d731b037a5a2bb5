//! Joining a position to the graph.

use rustc_hash::FxHashMap;

use super::Navigator;
use super::graph::WaypointId;
use super::link::Cost;
use super::route::Stage;
use super::search::Avoid;
use crate::body::{Leg, Move, confirm};
use crate::geometry::{FAN, Vec3, nearest_on_segment};
use crate::nav::navcells::{Direction, Flood};

/// How many waypoints are looked at for each that is wanted, and how many before giving up.
const LOOKS_PER_JOIN: usize = 6;
const MOST_LOOKS: usize = 256;
const FIRST_BATCH: usize = 4;
/// A way keeps this many body widths from a waypoint that is avoided.
const BERTH: f64 = 2.0;

/// The way between a position and one waypoint, in the order of travel.
#[derive(Clone, Debug)]
pub struct Join {
    pub id: WaypointId,
    pub stages: Vec<Stage>,
    /// One straight walk to a waypoint in sight, rather than a way found over the navcells.
    pub direct: bool,
}

impl Join {
    pub fn cost(&self) -> Cost {
        self.stages.iter().fold(Cost(0), |sum, stage| sum + stage.cost)
    }
}

impl Navigator {
    /// The waypoints in sight within `range`, nearest first.
    pub fn visible(&self, pos: Vec3, range: f64) -> impl Iterator<Item = (WaypointId, Vec3)> {
        let (mut near, mut size) = (self.graph.within(pos, range), FIRST_BATCH);
        // Batches grow, since some callers want only the first few.
        let batch = move || {
            let mut batch: Vec<_> = near.by_ref().take(size).collect();
            batch.first()?;
            let mut seen = self.physics().sees_each(pos, batch.iter().map(|&(_, other)| other)).into_iter();
            batch.retain(|_| seen.next() == Some(true));
            size = FAN.min(4 * size);
            Some(batch)
        };
        std::iter::from_fn(batch).flatten()
    }

    /// The nearest waypoint in sight, or else the nearest of all, and which of the two it is.
    pub fn nearest(&self, pos: Vec3) -> Option<(WaypointId, bool)> {
        let seen = self.visible(pos, f64::INFINITY).next().map(|(id, _)| (id, true));
        seen.or_else(|| self.graph.nearest_first(pos).next().map(|(id, _)| (id, false)))
    }

    /// The nearest waypoint within the class's sight that a standing spot can see and walk straight to.
    pub fn nearest_walkable(&self, spot: Vec3, except: Option<WaypointId>) -> Option<WaypointId> {
        let others = self.visible(spot, self.class().sight).filter(|&(id, _)| Some(id) != except);
        others.take(2 * LOOKS_PER_JOIN).find(|&(_, pos)| self.ground.can_walk(spot, pos)).map(|(id, _)| id)
    }

    /// The waypoints at which a route might join the graph from a standing spot, or leave it.
    pub fn joined_to(&self, pos: Vec3, direction: Direction) -> Vec<WaypointId> {
        let (count, avoid) = (self.tuning.ends, &Avoid::default());
        let direct =
            Some(self.direct_joins(pos, direction, 4 * count, avoid)).filter(|joins| !joins.is_empty());
        direct
            .unwrap_or_else(|| self.roundabout_joins(pos, direction, count, avoid))
            .iter()
            .map(|join| join.id)
            .collect()
    }

    /// Up to `count` of the nearest waypoints that are in sight and a straight walk away.
    pub fn direct_joins(&self, pos: Vec3, direction: Direction, count: usize, avoid: &Avoid) -> Vec<Join> {
        let (mut joins, by) =
            (Vec::new(), if self.physics().is_swimming(pos) { Move::Swim } else { Move::Walk });
        for (looks, (id, there)) in self.graph.nearest_first(pos).take(MOST_LOOKS).enumerate() {
            if joins.len() == count || (!joins.is_empty() && looks >= count.saturating_mul(LOOKS_PER_JOIN)) {
                break;
            }
            let (from, to) = if direction == Direction::Leaving { (pos, there) } else { (there, pos) };
            let leg = Leg { from, to, by };
            if self.physics().sees(pos, there) && self.allows(avoid, id, &[leg], pos) {
                joins.extend(self.joining(leg).map(|stage| Join { id, stages: vec![stage], direct: true }));
            }
        }
        joins
    }

    /// Water has no navcells, so a swim has to be simulated.
    fn joining(&self, leg: Leg) -> Option<Stage> {
        if leg.by == Move::Walk {
            return self.ground.can_walk(leg.from, leg.to).then(|| Stage::unlinked(self.class(), leg));
        }
        Some(Stage { leg, cost: Cost::from_seconds(confirm(self.physics(), leg).ok()?.seconds), link: None })
    }

    /// Up to `count` waypoints that are nearest over the floor, for a position with no direct join.
    pub fn roundabout_joins(
        &self,
        pos: Vec3,
        direction: Direction,
        count: usize,
        avoid: &Avoid,
    ) -> Vec<Join> {
        let nearest = self.graph.nearest_first(pos).take(MOST_LOOKS);
        let mut sites: FxHashMap<_, _> = nearest
            .filter_map(|(id, there)| Some((self.ground.spots_near(there).next()?, (id, there))))
            .collect();
        let mut flood = Flood::new(&self.ground, pos, direction);
        let (mut joins, mut limit) = (Vec::new(), f64::INFINITY);
        while joins.len() < count
            && !sites.is_empty()
            && let Some((spot, cost)) = flood.next().filter(|&(_, cost)| cost <= limit)
        {
            let Some((id, there)) = sites.remove(&spot) else { continue };
            let (from, to) = if direction == Direction::Leaving { (pos, there) } else { (there, pos) };
            let legs = self.ground.legs_along(from, &flood.trail(spot), to);
            if self.allows(avoid, id, &legs, pos) {
                let stages = legs.into_iter().map(|leg| Stage::unlinked(self.class(), leg)).collect();
                joins.push(Join { id, stages, direct: false });
                limit = limit.min(1.5 * cost + 8.0 * self.class().size());
            }
        }
        joins
    }

    /// Whether `legs`, between the position `end` and waypoint `id`, keep clear of all that is avoided.
    fn allows(&self, avoid: &Avoid, id: WaypointId, legs: &[Leg], end: Vec3) -> bool {
        let barred = |id| self.graph.get(id).is_some_and(|waypoint| avoid.bars_waypoint(waypoint));
        let berth = BERTH * self.class().size();
        let keeps_clear = |leg: &Leg| {
            let mut near =
                self.graph.within(leg.from.midpoint(leg.to), leg.from.distance(leg.to) / 2.0 + berth);
            // The way may start or end near one, so long as it gets no nearer.
            let room =
                |there: Vec3| berth.min(there.distance(end)).min(there.distance(self.graph.pos(id))) * 0.99;
            !near.any(|(other, there)| {
                barred(other) && nearest_on_segment(leg.from, leg.to, there).distance(there) < room(there)
            })
        };
        let kind_allowed = |leg: &Leg| leg.by == Move::Walk || !avoid.names.contains(leg.by.kind());
        avoid.is_empty() || (!barred(id) && legs.iter().all(|leg| kind_allowed(leg) && keeps_clear(leg)))
    }
}
