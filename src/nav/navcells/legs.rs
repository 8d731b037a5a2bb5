//! Turning a chain of navcells into a few straight legs.

use super::flood::StepKind;
use super::walking::Navcells;
use crate::body::{Leg, Move};
use crate::geometry::{Vec3, horizontal_distance};

/// The pace for drops and hops that have not been proved.
const UNPROVED_PACE: f64 = 0.5;
/// A corner is sharp if the way round it is this many times as long as the straight line.
const SHARP_RATIO: f64 = 1.15;
/// In body widths, how far from the edge a drop or a hop starts and ends.
const EDGE_SETBACK: f64 = 0.75;
/// An earlier turn is placed to within one of this many parts of its leg.
const TURN_PRECISION: f64 = 32.0;

impl Navcells {
    /// The legs that follow a flood's path from `from` to `to`.
    pub fn legs_along(&self, from: Vec3, path: &[(Vec3, StepKind)], to: Vec3) -> Vec<Leg> {
        let mut legs = Vec::new();
        let mut walk = vec![from];
        let mut last = from;
        for &(pos, step) in path {
            let ledge = last;
            last = pos;
            let movement = match step {
                StepKind::Walk => {
                    walk.push(pos);
                    continue;
                }
                StepKind::Drop => Move::Drop { speed_share: UNPROVED_PACE },
                StepKind::Jump | StepKind::TooHigh => Move::Jump { speed_share: UNPROVED_PACE, run_up: 0.0 },
            };
            // The two cells are at the very edge, so the leg starts and ends a little way from it.
            let onward =
                (pos - ledge).truncate().normalize_or_zero() * self.physics.class.size() * EDGE_SETBACK;
            let start = self.physics.walk_step(ledge, ledge.truncate() - onward).unwrap_or(ledge);
            let end = self.physics.walk_step(pos, pos.truncate() + onward).unwrap_or(pos);
            walk.push(start);
            legs.extend(self.walk_legs(&walk));
            legs.push(Leg { from: start, to: end, movement });
            walk = vec![end, pos];
        }
        walk.push(to);
        legs.extend(self.walk_legs(&walk));
        legs
    }

    /// The indices of the points that are left when every corner that can be cut is.
    ///
    /// The body is taken to get from each point to the next.
    pub fn string_pull(&self, points: &[Vec3]) -> Vec<usize> {
        string_pull(points.len(), |from, to| self.can_walk(points[from], points[to]))
    }

    /// A point before a sharp corner from which the body can already walk to the end, if that saves much.
    pub fn earlier_turn(&self, [from, corner, to]: [Vec3; 3]) -> Option<Vec3> {
        let size = self.physics.class.size();
        let length = |turn: Vec3| from.distance(turn) + turn.distance(to);
        if length(corner) <= SHARP_RATIO * from.distance(to) + size {
            return None;
        }
        let mut blocked = from;
        let mut clear = corner;
        while blocked.distance(clear) > size.max(from.distance(corner) / TURN_PRECISION) {
            let halfway = self.walk_towards(from, blocked.midpoint(clear));
            if horizontal_distance(halfway, blocked.midpoint(clear)) > size / 2.0
                || horizontal_distance(blocked, clear) <= size
            {
                break;
            }
            let halfway = self.physics.walk_step(halfway, blocked.midpoint(clear).truncate()).ok()?;
            if self.can_walk(halfway, to) && self.can_walk(to, halfway) {
                clear = halfway;
            } else {
                blocked = halfway;
            }
        }
        (length(clear) + size < length(corner) && self.physics.check_margin(clear).is_ok()).then_some(clear)
    }

    fn walk_legs(&self, points: &[Vec3]) -> Vec<Leg> {
        let kept = self.string_pull(points);
        let legs = kept.windows(2).map(|pair| Leg {
            from: points[pair[0]],
            to: points[pair[1]],
            movement: Move::Walk,
        });
        legs.filter(|leg| leg.from != leg.to).collect()
    }
}

/// Which of `count` points are left when each goes straight on to the farthest that it `can_reach`.
pub fn string_pull(count: usize, can_reach: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut kept = vec![0];
    let mut here = 0;
    while here + 1 < count {
        let can_reach = |index: usize| index < count && can_reach(here, index);
        // A galloping search: skips that double while they succeed, and then halve, test few lines on a long
        // path.
        let mut farthest = here + 1;
        let mut skip = 1;
        while can_reach(farthest + skip) {
            farthest += skip;
            skip *= 2;
        }
        while skip > 1 {
            skip /= 2;
            if can_reach(farthest + skip) {
                farthest += skip;
            }
        }
        kept.push(farthest);
        here = farthest;
    }
    kept
}
