//! The ground that a standing bot denies to the middle of one that moves.

use super::zones::Cover;
use super::{Located, Pathfinder};
use crate::body::Physics;
use crate::geometry::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    pub centre: Located,
    /// The two bots' radii together.
    pub half: f64,
}

impl Square {
    /// How far inside it a point is, seen from above; negative outside.
    pub fn depth(&self, pos: Vec3) -> f64 {
        self.half - (pos - self.centre.pos).truncate().abs().max_element()
    }

    /// A body that is already inside may stay as deep as it is, but go no deeper.
    pub fn yielding_to(self, pos: Vec3) -> Self {
        Self { half: self.half - self.depth(pos).max(0.0), ..self }
    }

    pub fn holds(&self, point: Located, physics: &Physics) -> bool {
        (point.pos - self.centre.pos).truncate().abs().max_element() < self.inner_half(physics)
            && self.shares_floor_with([point; 2], point.pos.z, physics)
    }

    /// Whether a line goes into it, on its floor. Touching is not going in.
    pub fn crosses(&self, from: Located, to: Located, physics: &Physics) -> bool {
        let half = self.inner_half(physics);
        let (start, span) = ((from.pos - self.centre.pos).truncate(), (to.pos - from.pos).truncate());
        let span = Vec2::select(span.cmpeq(Vec2::ZERO), Vec2::splat(1e-30), span);
        let (a, b) = ((-half - start) / span, (half - start) / span);
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(1.0));
        let height = || from.pos.lerp(to.pos, enters.midpoint(leaves)).z;
        half > 0.0 && enters < leaves && self.shares_floor_with([from, to], height(), physics)
    }

    fn inner_half(&self, physics: &Physics) -> f64 {
        self.half - physics.hull.skin * 1e-4
    }

    /// For a line with these ends, which passes at this height.
    fn shares_floor_with(&self, ends: [Located; 2], height: f64, physics: &Physics) -> bool {
        if physics.level.room.is_some() {
            return ends.iter().any(|end| end.zone.zip(self.centre.zone).is_none_or(|(a, b)| a == b));
        }
        physics.level.surface().is_some()
            || (height - self.centre.pos.z).abs() < physics.class.height.max(physics.give(self.half))
    }
}

impl Pathfinder {
    /// The cells whose middles are in any of these.
    pub(super) fn covered_by(&self, squares: &[Square]) -> Cover {
        let (cells, physics, mut cover) = (self.zones.cells, self.physics(), Cover::default());
        for square in squares {
            let grown = Square { half: square.half + (0.5 - self.clearance()) * cells.side, ..*square };
            let middle = cells.locate(square.centre.pos.truncate()) - 0.5;
            let half = grown.inner_half(physics) / cells.side;
            let [low, high] = [(middle - half).ceil(), (middle + half).floor()].map(|at| at.as_ivec2());
            if low.cmple(high).all() {
                cover.add(&self.zones, [low, high], |cell| {
                    let point = self.middle(cell);
                    grown.shares_floor_with([point; 2], point.pos.z, physics)
                });
            }
        }
        cover
    }
}
