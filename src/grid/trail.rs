//! Turning chains of points into few, straight legs.

use super::{Ground, Passage};
use crate::body::{Leg, Move};
use crate::geometry::Vec3;

/// The pace for drops and hops that have not been proved.
const CAREFUL: f64 = 0.5;

impl Ground {
    /// The legs that follow a flood's trail from `from` to `to`.
    pub fn legs_along(&self, from: Vec3, trail: &[(Vec3, Passage)], to: Vec3) -> Vec<Leg> {
        let mut legs = Vec::new();
        let mut walk = vec![from];
        let mut last = from;
        for &(pos, passage) in trail {
            let rim = std::mem::replace(&mut last, pos);
            let by = match passage {
                Passage::Walk => {
                    walk.push(pos);
                    continue;
                }
                Passage::Drop => Move::Drop { pace: CAREFUL },
                Passage::Hop | Passage::TooHigh => Move::Jump { pace: CAREFUL, run_up: 0.0 },
            };
            // The two cells are at the very edge, so the leg starts and ends a little way from it.
            let onward = (pos - rim).truncate().normalize_or_zero() * self.physics.class.size() * 0.75;
            let start = self.physics.stride(rim, rim.truncate() - onward).unwrap_or(rim);
            let end = self.physics.stride(pos, pos.truncate() + onward).unwrap_or(pos);
            walk.push(start);
            legs.extend(self.walk_legs(&walk));
            legs.push(Leg { from: start, to: end, by });
            walk = vec![end, pos];
        }
        walk.push(to);
        legs.extend(self.walk_legs(&walk));
        legs
    }

    /// The indices of the points that are left when every corner that can be cut is.
    ///
    /// The body is taken to get from each point to the next.
    pub fn straighten(&self, points: &[Vec3]) -> Vec<usize> {
        let mut kept = vec![0];
        let mut here = 0;
        while here + 1 < points.len() {
            let reaches = |index: usize| self.can_walk(points[here], points[index]);
            // Leaps that double while they succeed, and then halve, take few lines on a long trail.
            let (mut farthest, mut leap) = (here + 1, 1);
            while farthest + leap < points.len() && reaches(farthest + leap) {
                (farthest, leap) = (farthest + leap, leap * 2);
            }
            while leap > 1 {
                leap /= 2;
                if farthest + leap < points.len() && reaches(farthest + leap) {
                    farthest += leap;
                }
            }
            kept.push(farthest);
            here = farthest;
        }
        kept
    }

    fn walk_legs(&self, points: &[Vec3]) -> Vec<Leg> {
        let kept = self.straighten(points);
        let legs =
            kept.windows(2).map(|pair| Leg { from: points[pair[0]], to: points[pair[1]], by: Move::Walk });
        legs.filter(|leg| leg.from != leg.to).collect()
    }
}
