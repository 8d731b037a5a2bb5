//! Turning chains of points into few, straight legs.

use super::Ground;
use super::flood::Passage;
use crate::body::{Leg, Move};
use crate::geometry::{Vec3, across};

/// The pace for drops and hops that have not been proved.
const CAREFUL: f64 = 0.5;
/// A corner is sharp if the way round it is this many times as long as the straight line.
const SHARP: f64 = 1.15;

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
        straighten(points.len(), |from, to| self.can_walk(points[from], points[to]))
    }

    /// A point on the way to a sharp corner from which the body can already walk to the end, if that saves much.
    pub fn sooner_turn(&self, [from, corner, to]: [Vec3; 3]) -> Option<Vec3> {
        let (size, length) =
            (self.physics.class.size(), |turn: Vec3| from.distance(turn) + turn.distance(to));
        if length(corner) <= SHARP * from.distance(to) + size {
            return None;
        }
        let (mut blocked, mut clear) = (from, corner);
        while blocked.distance(clear) > size.max(from.distance(corner) / 32.0) {
            let middle = self.walk_towards(from, blocked.midpoint(clear));
            if across(middle, blocked.midpoint(clear)) > size / 2.0 || across(blocked, clear) <= size {
                break;
            }
            let middle = self.physics.stride(middle, blocked.midpoint(clear).truncate()).ok()?;
            *if self.can_walk(middle, to) && self.can_walk(to, middle) { &mut clear } else { &mut blocked } =
                middle;
        }
        (length(clear) + size < length(corner) && self.physics.check_margin(clear).is_ok()).then_some(clear)
    }

    fn walk_legs(&self, points: &[Vec3]) -> Vec<Leg> {
        let kept = self.straighten(points);
        let legs =
            kept.windows(2).map(|pair| Leg { from: points[pair[0]], to: points[pair[1]], by: Move::Walk });
        legs.filter(|leg| leg.from != leg.to).collect()
    }
}

/// Which of `count` points are left when each goes straight on to the farthest that it `reaches`.
pub fn straighten(count: usize, reaches: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut kept = vec![0];
    let mut here = 0;
    while here + 1 < count {
        let reaches = |index: usize| index < count && reaches(here, index);
        // Leaps that double while they succeed, and then halve, take few lines on a long trail.
        let (mut farthest, mut leap) = (here + 1, 1);
        while reaches(farthest + leap) {
            (farthest, leap) = (farthest + leap, leap * 2);
        }
        while leap > 1 {
            leap /= 2;
            if reaches(farthest + leap) {
                farthest += leap;
            }
        }
        kept.push(farthest);
        here = farthest;
    }
    kept
}
