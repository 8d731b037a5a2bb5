//! What a leg pays for the ground that it crosses, and whether it passes a spot that is to be avoided.

use super::ground::GroundTracer;
use super::tiles::Tiles;
use crate::body::{Leg, Move};
use crate::geometry::{Vec2, Vec3, bounds_of, horizontal_distance, nearest_on_edge};
use crate::level::Patch;
use crate::nav::costs::{AVOID_RADIUS, Costs, LocalCosts};

/// In body widths. A walk that is no longer, and ends as high as it starts, is taken to stay on one floor.
const MAX_UNTRACED: f64 = 16.0;

/// The box round some legs, seen from above.
pub fn bounds_of_legs<'a>(legs: impl IntoIterator<Item = &'a Leg>) -> [Vec2; 2] {
    let boxes = legs.into_iter().map(|leg| bounds_of(&[leg.from.truncate(), leg.to.truncate()]));
    boxes.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)]).unwrap_or_default()
}

impl Tiles {
    /// The share of its own cost that a leg pays on top. Below 0 on cheap ground.
    pub fn excess(&self, costs: &LocalCosts, &Leg { from, to, movement }: &Leg) -> f64 {
        if let Move::Teleport { .. } = movement {
            return costs.rate_at(from, None).midpoint(costs.rate_at(to, None)) - 1.0;
        }
        let class = &self.physics.class;
        let length = horizontal_distance(from, to);
        let is_level = (from.z - to.z).abs() <= class.step && length <= MAX_UNTRACED * class.size();
        if movement != Move::Walk || is_level || length == 0.0 || self.physics.level.has_one_floor() {
            return costs.mean_excess([from, to]);
        } else if !costs.meets([from.truncate(), to.truncate()]) {
            return 0.0;
        }
        let (mut last, mut sum) = (from, 0.0);
        let mut add = |point: Vec3| {
            sum += costs.mean_excess([last, point]) * horizontal_distance(last, point);
            last = point;
        };
        GroundTracer::new(self).trace(from, to, &mut add);
        add(to);
        sum / length
    }

    /// As [`Self::excess`], for a leg on its own. Many legs had better share one [`Costs::near`].
    pub fn excess_under(&self, costs: &Costs, leg: &Leg) -> f64 {
        self.excess(&costs.near(bounds_of_legs([leg])), leg)
    }

    /// Whether a leg of a way between two `ends` passes an avoided spot. The way may start or end near one, so long as it gets no nearer.
    pub fn passes_avoided(&self, costs: &Costs, leg: &Leg, ends: [Vec3; 2]) -> bool {
        let Some(avoided) = &costs.avoided else { return false };
        let physics = &self.physics;
        let size = physics.class.size();
        let to = if let Move::Teleport { aim_point, .. } = leg.movement { aim_point } else { leg.to };
        let line = [leg.from, to].map(Vec3::truncate);
        let is_passed = |patch: &Patch| {
            let spot = patch.pos();
            let limit = ends
                .iter()
                .fold(AVOID_RADIUS * size, |limit, end| limit.min(end.distance(spot) - size / 2.0));
            let nearest = nearest_on_edge(line, spot.truncate());
            if nearest.distance(spot.truncate()) >= limit {
                return false;
            }
            let on_line = leg
                .from
                .lerp(to, line[0].distance(nearest) / line[0].distance(line[1]).max(f64::MIN_POSITIVE));
            let on_floor = self
                .locate(leg.from)
                .filter(|_| leg.movement == Move::Walk)
                .map(|start| self.walk_towards(start, nearest));
            let pos =
                on_floor.filter(|(_, has_arrived)| *has_arrived).map_or(on_line, |(point, _)| point.pos);
            patch.heights.contains(&pos.z)
                && !physics.level.collision.is_occluded(physics.hull.eye(spot), physics.hull.eye(pos))
        };
        avoided.near(bounds_of(&line)).any(is_passed)
    }

    /// The index of the first of a way's legs that passes an avoided spot.
    pub fn first_avoided(&self, costs: &Costs, legs: &[Leg]) -> Option<usize> {
        let ends = [legs.first()?.from, legs.last()?.to];
        legs.iter().position(|leg| self.passes_avoided(costs, leg, ends))
    }
}
