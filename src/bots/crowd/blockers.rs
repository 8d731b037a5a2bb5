//! The standing bots just round a moving one, as circles that its center keeps out of.

use smallvec::SmallVec;

use crate::geometry::Vec2;

/// A share this small is rounding error.
const EPSILON: f64 = 1e-9;
/// As the sine of an angle, the room that a tangent leaves.
const TANGENT_MARGIN: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Circle {
    /// From the moving bot.
    pub offset: Vec2,
    /// The sum of the two radii. A bot that is nearer than that already may stay as near as it is.
    pub radius: f64,
    pub is_firm: bool,
}

impl Circle {
    #[inline]
    fn is_hit_by(&self, motion: Vec2) -> bool {
        let share = (self.offset.dot(motion) / motion.length_squared()).min(1.0);
        share > EPSILON
            && self.offset.distance_squared(motion * share) < self.radius.powi(2) * (1.0 - EPSILON)
    }

    /// The direction that just passes the circle on one `side`: 1 for anticlockwise, or -1.
    fn tangent(&self, side: f64) -> Vec2 {
        let (direction, distance) = self.offset.normalize_and_length();
        let sine = (self.radius / distance + TANGENT_MARGIN).min(1.0);
        direction.rotate(Vec2::new((1.0 - sine * sine).sqrt(), side * sine))
    }

    pub fn contains(&self, point: Vec2) -> bool {
        self.offset.distance(point) < self.radius
    }
}

#[derive(Default)]
pub struct Blockers {
    pub(super) circles: SmallVec<[Circle; 4]>,
    /// How far ahead the circles were looked for.
    pub(super) range: f64,
}

impl Blockers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.circles.is_empty()
    }

    #[inline]
    pub fn allow(&self, motion: Vec2) -> bool {
        self.hit_by(motion).is_none()
    }

    pub(super) fn are_all_firm(&self) -> bool {
        !self.is_empty() && self.circles.iter().all(|circle| circle.is_firm)
    }

    /// The motion; or none, if it meets a bot that would not make way.
    pub(super) fn unless_firm(&self, motion: Vec2) -> Vec2 {
        if self.circles.iter().any(|circle| circle.is_firm && circle.is_hit_by(motion)) {
            Vec2::ZERO
        } else {
            motion
        }
    }

    #[inline]
    pub(super) fn hit_by(&self, motion: Vec2) -> Option<&Circle> {
        self.circles.iter().find(|circle| circle.is_hit_by(motion))
    }

    /// What is left of a motion that slides along the circle that it meets.
    #[inline]
    pub fn slide(&self, motion: Vec2) -> Vec2 {
        let Some(circle) = self.hit_by(motion) else { return motion };
        let (normal, distance) = circle.offset.normalize_and_length();
        let slid = motion - normal * (motion.dot(normal) - (distance - circle.radius)).max(0.0);
        if self.allow(slid) { slid } else { Vec2::ZERO }
    }

    /// The smallest turn to one `side` that is clear for `length`. `None` if that is more than half a circle.
    pub(super) fn way_round(&self, heading: Vec2, side: f64, length: f64) -> Option<Vec2> {
        let mut way = heading;
        for _ in 0..=self.circles.len() {
            let Some(circle) = self.hit_by(way * length) else { return Some(way) };
            way = circle.tangent(side);
            if side * heading.perp_dot(way) < 0.0 {
                break;
            }
        }
        None
    }
}
