//! Going round standing bots. A bot keeps to one side of them, as a hand on a wall does, until the level closes that side.

use super::agent::Agent;
use super::blockers::Blockers;
use super::neighbors::Crowd;
use super::wish::Wish;
use crate::geometry::Vec2;

/// Seconds for which a bot keeps to its side, after it was last blocked.
const KEEP_SIDE_SECONDS: f64 = 0.75;
/// In the circles' radii, how far a bot goes without getting nearer before it looks for a way round no more.
const MAX_DETOUR: f64 = 30.0;
/// In the circles' radii, the step that tells whether a side is closed.
const PROBE: f64 = 0.25;
/// The ground has stopped a step that falls short by this share.
const MAX_SHORTFALL: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default)]
pub struct WayRound {
    /// 1 or -1; or 0, while nobody is in the way.
    side: i8,
    /// How many of the two sides have been found closed, and how far the goal was when the last of them was.
    closed_sides: u8,
    left_when_closed: f32,
    last_blocked_tick: u32,
}

impl WayRound {
    pub fn is_idle(&self) -> bool {
        self.side == 0
    }

    /// Whether there is no way round.
    pub fn is_barred(&self) -> bool {
        self.closed_sides >= 2
    }

    /// The direction to go in; `None` if nobody is in the way. `slide` gives what the ground leaves of a motion.
    pub fn steer(
        &mut self,
        agent: &Agent,
        wish: &Wish,
        blockers: &Blockers,
        crowd: &Crowd,
        slide: &impl Fn(Vec2) -> Vec2,
    ) -> Option<Vec2> {
        let Some(circle) = blockers.hit_by(wish.heading * blockers.range.min(wish.distance)) else {
            if crowd.seconds_since(self.last_blocked_tick) > KEEP_SIDE_SECONDS {
                *self = Self::default();
            }
            return None;
        };
        self.last_blocked_tick = crowd.now;
        let stride = f64::from(agent.stride);
        if wish.left < f64::from(self.left_when_closed) - circle.radius {
            self.closed_sides = 0;
        }
        if !self.is_barred() && wish.seconds_held / crowd.tick * stride > MAX_DETOUR * circle.radius {
            self.close(2, wish);
        }
        if self.is_barred() {
            return Some(wish.heading);
        }

        let way = |side: i8, length: f64| {
            let way = blockers.way_round(wish.heading, side.into(), length)?;
            (slide(way * length).distance(way * length) <= MAX_SHORTFALL * length).then_some(way)
        };
        let far = blockers.range.min(wish.distance);
        let near = (PROBE * circle.radius).max(stride).min(far);
        if self.side == 0 {
            let straightness = |side| way(side, far).map_or(-2.0, |way| way.dot(wish.heading));
            self.side = if straightness(-1) > straightness(1) { -1 } else { 1 };
        }
        // From afar a wall may hide a gap, so only a bot that touches the others takes a side to be closed.
        let found = way(self.side, far).or_else(|| way(self.side, near));
        if found.is_none() && !blockers.allow(wish.heading * near) {
            self.side = -self.side;
            self.close(1, wish);
        }
        found.or(Some(wish.heading))
    }

    fn close(&mut self, sides: u8, wish: &Wish) {
        self.side |= 1;
        self.closed_sides += sides;
        self.left_when_closed = wish.left as f32;
    }
}
