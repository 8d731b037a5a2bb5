//! A piece of ground that costs more, or less, than plain ground.

use std::ops::Range;
use std::sync::Arc;

use super::viewshed::Viewshed;
use crate::geometry::{Footprint, Vec2, Vec3};

/// Ground that is given this cost or more is as good as forbidden, so its edge has to be exact.
pub const FORBIDDING_COST: f64 = 50.0;
/// One patch may stand for another whose center is within this share of its radius, and whose radius is within this ratio.
const MAX_SHIFT: f64 = 0.5;
const MAX_RADIUS_RATIO: f64 = 1.25;

#[derive(Clone)]
pub struct Patch {
    pub footprint: Footprint,
    /// The height of the floor that the patch was put on.
    pub floor: f64,
    /// The heights of the feet between which a body is on the patch.
    pub heights: Range<f64>,
    /// The one zone of a room that the patch lies in.
    pub zone: Option<u32>,
    /// If set, only the floor that this sees is dear.
    pub viewshed: Option<Arc<Viewshed>>,
    /// What the patch adds to plain ground's cost of 1, when the layer's strength is 1.
    pub weight: f64,
    /// What the weight was when the patch was made, before any fading or piling up.
    pub first_weight: f64,
}

impl Patch {
    /// A disc on the floor at `pos`, which reaches `reach` up and down.
    pub fn disc(pos: Vec3, radius: f64, reach: f64, weight: f64) -> Self {
        let footprint = Footprint::circle(pos.truncate(), radius);
        Self {
            footprint,
            floor: pos.z,
            heights: pos.z - reach..pos.z + reach,
            zone: None,
            viewshed: None,
            weight,
            first_weight: weight,
        }
    }

    pub fn pos(&self) -> Vec3 {
        self.footprint.center.extend(self.floor)
    }

    /// The box round the dear ground, grown by `margin`.
    pub fn bounds(&self, margin: f64) -> [Vec2; 2] {
        self.viewshed.as_ref().map_or(&self.footprint, |viewshed| &viewshed.seen_box).bounds(margin)
    }

    pub fn covers(&self, pos: Vec3, zone: Option<u32>) -> bool {
        self.heights.contains(&pos.z)
            && self.footprint.contains(pos.truncate())
            && self.zone.zip(zone).is_none_or(|(own, other)| own == other)
            && self.viewshed.as_ref().is_none_or(|viewshed| viewshed.sees(pos))
    }

    /// Gives `visit` the fractions of a segment between which it is on the patch.
    #[inline]
    pub fn clip(&self, [from, to]: [Vec3; 2], mut visit: impl FnMut(Range<f64>)) {
        let inside = self.footprint.clip(from.truncate(), to.truncate());
        if inside.is_empty() || !self.heights.contains(&from.lerp(to, inside.start.midpoint(inside.end)).z) {
            return;
        }
        match &self.viewshed {
            Some(viewshed) => viewshed.clip([from, to], inside, visit),
            None => visit(inside),
        }
    }

    pub fn is_forbidding(&self) -> bool {
        self.weight.min(self.first_weight) + 1.0 >= FORBIDDING_COST
    }

    pub fn may_be_piled(&self) -> bool {
        self.first_weight + 1.0 < FORBIDDING_COST
    }

    /// Whether a patch that covers this one's center is so like it that either may stand for both.
    pub fn is_like(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|patch| patch.footprint.radius());
        other.may_be_piled()
            && (self.zone, self.viewshed.is_some()) == (other.zone, other.viewshed.is_some())
            && a.max(b) <= MAX_RADIUS_RATIO * a.min(b)
            && self.pos().distance(other.pos()) <= MAX_SHIFT * a
    }
}
