//! Bending one straight walk round the dear ground that it crosses, as a string round its outline. That takes a few rays, where a
//! search of the floor takes hundreds of points.

use smallvec::SmallVec;

use super::cost_map::{outline, ring};
use super::locate::MeshPoint;
use super::tiles::Tiles;
use crate::geometry::{Vec2, Vec3, bounds_of};
use crate::level::Patch;
use crate::nav::costs::{Costs, LocalCosts};

/// The most patches that one bend goes round, where going round one leads onto the next.
const MAX_PATCHES: usize = 4;

/// The corners of a walk, without its ends.
pub type Bends = SmallVec<[Vec3; 6]>;

impl Tiles {
    /// The cheapest walk found between two ends that goes round a `patch`, with its price. `price` gives what a walk by some bends
    /// costs on the ground near it.
    pub fn skirt(
        &self,
        costs: &Costs,
        patch: &Patch,
        [from, to]: [Vec3; 2],
        price: impl Fn(&LocalCosts, &[Vec3]) -> f64,
    ) -> Option<(f64, Bends)> {
        let (start, end) = (self.locate(from)?, self.locate(to)?);
        let size = self.physics.class.size();
        let mut best: Option<(f64, Bends)> = None;
        for side in [1.0, -1.0] {
            let (mut corners, mut next) = (SmallVec::<[Vec2; 12]>::new(), Some(outline(patch, size)));
            for _ in 0..MAX_PATCHES {
                let Some(footprint) = next else { break };
                corners.extend(ring(footprint));
                let Some(bends) = self.wrap([start, end], &corners, side) else { break };
                let way: SmallVec<[Vec3; 8]> = [from].into_iter().chain(bends.clone()).chain([to]).collect();
                let local = costs
                    .near(bounds_of(&way.iter().map(|pos| pos.truncate()).collect::<SmallVec<[Vec2; 8]>>()));
                next = local.dearest_between(&way).map(|patch| outline(patch, size));
                let price = price(&local, &bends);
                if best.as_ref().is_none_or(|&(least, _)| price < least) {
                    best = Some((price, bends));
                }
            }
        }
        best
    }

    /// The taut string between two ends that has all the corners on one side: on its right if `side` is 1. `None` if a wall is in its way.
    fn wrap(&self, [start, end]: [MeshPoint; 2], corners: &[Vec2], side: f64) -> Option<Bends> {
        let (mut bends, mut last) = (Bends::new(), start);
        let (goal, hair) = (end.pos.truncate(), self.tiling.unit);
        for _ in 0..=corners.len() {
            let here = last.pos.truncate();
            let is_outside =
                |corner: Vec2, of: Vec2| side * (of - here).perp_dot(corner - here) > hair * hair;
            let outermost =
                corners.iter().copied().filter(|&corner| is_outside(corner, goal)).reduce(
                    |outermost, corner| if is_outside(corner, outermost) { corner } else { outermost },
                );
            let Some(corner) = outermost else { return self.is_straight_walk(last, end).then_some(bends) };
            let (point, true) = self.walk_towards(last, corner) else { return None };
            bends.push(point.pos);
            last = point;
        }
        None
    }
}
