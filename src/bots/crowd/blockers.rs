//! Steering along walls, and round the standing bots that are in the way.

use std::f64::consts::PI;

use crate::geometry::Vec2;

/// The number of angles that are tried, to either side, for a way round.
const TURN_STEPS: u32 = 12;
/// A share this small is rounding error.
const EPSILON: f64 = 1e-9;

/// The moves to try in place of a blocked one, best first: along an axis, or turned halfway to a side.
pub fn slides(motion: Vec2) -> impl Iterator<Item = Vec2> {
    let [long, short] =
        if motion.x.abs() >= motion.y.abs() { [Vec2::X, Vec2::Y] } else { [Vec2::Y, Vec2::X] };
    let turned = [1.0, -1.0].map(|side| (motion + motion.perp() * side) / 2.0);
    [motion * long, motion * short, turned[0], turned[1]].into_iter().filter(|&slide| slide != Vec2::ZERO)
}

/// The standing bots just round a mover, each as its offset and the distance to keep from it.
#[derive(Default)]
pub struct Blockers {
    pub(super) circles: Vec<(Vec2, f64)>,
    /// How far ahead the mover looks.
    pub(super) range: f64,
}

impl Blockers {
    #[inline]
    pub fn allow(&self, motion: Vec2) -> bool {
        self.circles.iter().all(|&(offset, distance)| {
            let share = (offset.dot(motion) / motion.length_squared()).min(1.0);
            share <= EPSILON
                || offset.distance_squared(motion * share) >= distance * distance * (1.0 - EPSILON)
        })
    }

    #[inline]
    pub fn block(&self, heading: Vec2, distance: f64) -> bool {
        !self.allow(heading * self.range.min(distance))
    }

    /// The smallest clear turn to one `side`, 1 or -1, as a number of steps and the new heading.
    pub fn way_round(&self, heading: Vec2, side: f64) -> Option<(u32, Vec2)> {
        let turned = |turn: u32| {
            (turn, heading.rotate(Vec2::from_angle(side * PI * f64::from(turn) / f64::from(TURN_STEPS))))
        };
        (1..=TURN_STEPS).map(turned).find(|&(_, way)| !self.block(way, f64::INFINITY))
    }
}
