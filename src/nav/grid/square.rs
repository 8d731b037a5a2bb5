//! The square round a standing bot that a moving bot's center must keep out of.

use super::path::ZonedPos;
use super::zones::{CellMask, Zones};
use crate::body::Physics;
use crate::geometry::{NEAR_ZERO, Vec2, Vec3};

/// In skins. A point this little inside a square only touches it.
const TOUCH_SKINS: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    pub center: ZonedPos,
    /// Half the side: the sum of the two bots' radii.
    pub half_side: f64,
}

impl Square {
    /// Whether its edge is at most `range` from a position, along either axis.
    pub fn is_within(&self, pos: Vec3, range: f64) -> bool {
        self.depth(pos) >= -range
    }

    /// How far inside the square a point is, seen from above; negative outside.
    pub fn depth(&self, pos: Vec3) -> f64 {
        self.half_side - (pos - self.center.pos).truncate().abs().max_element()
    }

    /// Shrinks the square so that a body that is inside may stay as deep as it is, but go no deeper.
    pub fn shrunk_to_exclude(self, pos: Vec3) -> Self {
        Self { half_side: self.half_side - self.depth(pos).max(0.0), ..self }
    }

    pub fn contains(&self, point: ZonedPos, physics: &Physics) -> bool {
        (point.pos - self.center.pos).truncate().abs().max_element() < self.inner_half(physics)
            && self.shares_floor_with([point; 2], point.pos.z, physics)
    }

    /// Whether a line enters the square, on the square's floor. Touching is not entering.
    pub fn crosses(&self, from: ZonedPos, to: ZonedPos, physics: &Physics) -> bool {
        let half = self.inner_half(physics);
        let start = (from.pos - self.center.pos).truncate();
        let delta = (to.pos - from.pos).truncate();
        let delta = Vec2::select(delta.cmpeq(Vec2::ZERO), Vec2::splat(NEAR_ZERO), delta);
        let (a, b) = ((-half - start) / delta, (half - start) / delta);
        let enters = a.min(b).max_element().max(0.0);
        let leaves = a.max(b).min_element().min(1.0);
        let height = || from.pos.lerp(to.pos, enters.midpoint(leaves)).z;
        half > 0.0 && enters < leaves && self.shares_floor_with([from, to], height(), physics)
    }

    fn inner_half(&self, physics: &Physics) -> f64 {
        self.half_side - physics.hull.skin * TOUCH_SKINS
    }

    /// Whether a line with these ends, which passes at this height, is on the square's floor.
    fn shares_floor_with(&self, ends: [ZonedPos; 2], height: f64, physics: &Physics) -> bool {
        if physics.level.has_drawn_zones() {
            return ends.iter().any(|end| end.zone.zip(self.center.zone).is_none_or(|(a, b)| a == b));
        }
        physics.level.has_one_floor()
            || (height - self.center.pos.z).abs()
                < physics.class.height.max(physics.max_height_change(self.half_side))
    }
}

/// The cells whose centers are in any of the squares, for a body with this clearance in cells.
pub fn cells_under(squares: &[Square], zones: &Zones, physics: &Physics, clearance: f64) -> CellMask {
    let cells = zones.cells;
    let mut mask = CellMask::default();
    for square in squares {
        let grown = Square { half_side: square.half_side + (0.5 - clearance) * cells.cell_size, ..*square };
        let center = cells.to_grid(square.center.pos.truncate()) - 0.5;
        let half = grown.inner_half(physics) / cells.cell_size;
        let (low, high) = ((center - half).ceil().as_ivec2(), (center + half).floor().as_ivec2());
        if low.cmple(high).all() {
            mask.add(zones, [low, high], |cell| {
                let point = ZonedPos { pos: zones.center(cell), zone: Some(cell.zone) };
                grown.shares_floor_with([point; 2], point.pos.z, physics)
            });
        }
    }
    mask
}
