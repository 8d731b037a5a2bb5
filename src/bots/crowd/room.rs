//! Finding room to move: along walls, and round the bots that stand in the way.

use std::f64::consts::PI;

use super::{Crowd, Member};
use crate::geometry::Vec2;

/// The turns that are tried, to either side, for a way round.
const TURNS: u32 = 12;

/// What is left of a move that is refused, from the most to the least: along an axis, or turned halfway to a side.
pub fn slides(motion: Vec2) -> impl Iterator<Item = Vec2> {
    let [long, short] =
        if motion.x.abs() >= motion.y.abs() { [Vec2::X, Vec2::Y] } else { [Vec2::Y, Vec2::X] };
    let turned = [1.0, -1.0].map(|side| (motion + motion.perp() * side) / 2.0);
    [motion * long, motion * short, turned[0], turned[1]].into_iter().filter(|&slide| slide != Vec2::ZERO)
}

/// The standing bots just round a mover, each as its offset and the distance to keep from it.
#[derive(Default)]
pub struct Blockers {
    circles: Vec<(Vec2, f64)>,
    /// How far ahead the mover looks.
    range: f64,
}

impl Crowd {
    #[inline]
    pub fn blockers_of(&self, member: &Member, is_level: impl Fn(&Member) -> bool) -> Blockers {
        let range = member.radius.max(2.5 * f64::from(member.stride));
        let mut circles = Vec::new();
        self.blockers(member.pos.truncate(), member.radius + range, member.gathering, |other| {
            let offset = (other.pos - member.pos).truncate();
            // One that it already overlaps may stay as near as it is.
            circles
                .extend(is_level(other).then(|| (offset, offset.length().min(member.radius + other.radius))));
        });
        Blockers { circles, range }
    }
}

impl Blockers {
    #[inline]
    pub fn allow(&self, motion: Vec2) -> bool {
        self.circles.iter().all(|&(offset, distance)| {
            let share = (offset.dot(motion) / motion.length_squared()).min(1.0);
            share <= 1e-9 || offset.distance_squared(motion * share) >= distance * distance * (1.0 - 1e-9)
        })
    }

    #[inline]
    pub fn bar(&self, heading: Vec2, distance: f64) -> bool {
        !self.allow(heading * self.range.min(distance))
    }

    /// The least turn to one side, 1 or -1, that is clear of them; and how many steps of turning that is.
    pub fn way_round(&self, heading: Vec2, side: f64) -> Option<(u32, Vec2)> {
        let turned = |turn: u32| {
            (turn, heading.rotate(Vec2::from_angle(side * PI * f64::from(turn) / f64::from(TURNS))))
        };
        (1..=TURNS).map(turned).find(|&(_, way)| !self.bar(way, f64::INFINITY))
    }
}
