//! Axis-aligned bounding boxes.

use super::convex::Plane;
use super::vector::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn expanded(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn shifted(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), self.max, self.min)
        })
    }

    /// The point of the box that is nearest to another.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        point.clamp(self.min, self.max)
    }

    /// Whether a point is in the box, as seen from above.
    pub fn contains_xy(&self, point: Vec3) -> bool {
        self.contains(point.with_z(self.min.z))
    }

    pub fn contains(&self, point: Vec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn intersects(&self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn planes(&self) -> [Plane; 6] {
        let side = |normal: Vec3| Plane {
            normal,
            distance: normal.dot(if normal.element_sum() > 0.0 { self.max } else { self.min }),
        };
        [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].map(side)
    }

    pub fn center(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }
}
