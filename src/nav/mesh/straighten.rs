//! Improving a walk that a search has found from point to point over costly ground.

use super::funnel::best_point;
use super::locate::MeshPoint;
use super::tiles::Tiles;
use crate::body::{Leg, Move};
use crate::geometry::{Vec3, bounds_of, horizontal_distance};
use crate::nav::costs::{Costs, LocalCosts};
use crate::nav::navcells::string_pull;

/// How often each bend is moved to its best place.
const ROUNDS: usize = 3;
/// A bend is on a patch's edge if it is within this many body widths of it.
const EDGE_DISTANCE: f64 = 0.5;
/// A way that costs no more than this many times as much as another is as cheap.
pub const ROUNDING: f64 = 1.0 + 1e-9;

pub fn straighten(tiles: &Tiles, costs: &Costs, points: &mut Vec<MeshPoint>) {
    let flat: Vec<_> = points.iter().map(|point| point.pos.truncate()).collect();
    let walk = CostlyWalk { tiles, costs: costs.near(bounds_of(&flat)) };
    walk.drop_needless(points);
    for _ in 0..if costs.is_rough { 0 } else { ROUNDS } {
        let mut has_moved = false;
        for index in 1..points.len() - 1 {
            if let Some(better) = walk.better_bend([points[index - 1], points[index], points[index + 1]]) {
                points[index] = better;
                has_moved = true;
            }
        }
        if !has_moved {
            break;
        }
        walk.drop_needless(points);
    }
}

struct CostlyWalk<'a> {
    tiles: &'a Tiles,
    costs: LocalCosts,
}

impl CostlyWalk<'_> {
    fn price(&self, from: Vec3, to: Vec3) -> f64 {
        let leg = Leg { from, to, movement: Move::Walk };
        horizontal_distance(from, to) * (1.0 + self.tiles.excess(&self.costs, &leg))
    }

    fn drop_needless(&self, points: &mut Vec<MeshPoint>) {
        let prices: Vec<_> = points.array_windows().map(|[from, to]| self.price(from.pos, to.pos)).collect();
        let can_cut = |from: usize, to: usize| {
            self.tiles.is_straight_walk(points[from], points[to])
                && self.price(points[from].pos, points[to].pos)
                    <= prices[from..to].iter().sum::<f64>() * ROUNDING
        };
        *points = string_pull(points.len(), can_cut).into_iter().map(|index| points[index]).collect();
    }

    /// Where a walk crosses onto other ground, it should bend as light does. So the bend slides along that edge.
    fn better_bend(&self, [before, bend, after]: [MeshPoint; 3]) -> Option<MeshPoint> {
        let size = self.tiles.physics.class.size();
        let excess = |from: MeshPoint, to: MeshPoint| self.costs.mean_excess([from.pos, to.pos]);
        if excess(before, bend) == excess(bend, after) {
            return None;
        }
        let edges =
            self.costs.areas().map(|area| area.patch.footprint.distance_and_normal(bend.pos.truncate()));
        let (_, normal) = edges
            .filter(|(distance, _)| distance.abs() <= EDGE_DISTANCE * size)
            .min_by_key(|(distance, _)| distance.abs().to_bits())?;
        let reach = normal.perp() * before.pos.distance(bend.pos).min(bend.pos.distance(after.pos));
        let best = best_point([bend.pos.truncate() - reach, bend.pos.truncate() + reach], |point| {
            let halves = [[before.pos, point.extend(bend.pos.z)], [point.extend(bend.pos.z), after.pos]];
            halves
                .into_iter()
                .map(|[from, to]| horizontal_distance(from, to) * (1.0 + self.costs.mean_excess([from, to])))
                .sum()
        });
        let (moved, _) = self.tiles.walk_towards(bend, best);
        let price_by =
            |point: MeshPoint| self.price(before.pos, point.pos) + self.price(point.pos, after.pos);
        let is_better = price_by(moved) + size / 64.0 < price_by(bend)
            && self.tiles.is_straight_walk(before, moved)
            && self.tiles.is_straight_walk(moved, after);
        is_better.then_some(moved)
    }
}
