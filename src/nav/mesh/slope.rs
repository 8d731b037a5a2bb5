//! A plane that is not vertical.

use std::ops::Range;

use glam::DMat3;

use crate::geometry::{Aabb, ConvexPolygon, HalfPlane, Plane, Vec2, Vec3};

/// A plane, as a height for each point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slope {
    pub gradient: Vec2,
    at_origin: f64,
}

impl Slope {
    pub fn flat(height: f64) -> Self {
        Self { gradient: Vec2::ZERO, at_origin: height }
    }

    pub fn of(plane: Plane) -> Self {
        Self {
            gradient: -plane.normal.truncate() / plane.normal.z,
            at_origin: plane.distance / plane.normal.z,
        }
    }

    /// The least-squares fit to some points. Where they lie on a line, it is level across that.
    pub fn fitted_to(points: &[Vec3]) -> Option<Self> {
        const DAMPING: f64 = 1e-9;
        let origin = *points.first()?;
        let mut moments = DMat3::from_diagonal(Vec3::new(DAMPING, DAMPING, 0.0));
        let mut weighted_heights = Vec3::ZERO;
        for offset in points.iter().map(|point| point - origin) {
            let row = offset.with_z(1.0);
            moments += DMat3::from_cols(row * row.x, row * row.y, row);
            weighted_heights += row * offset.z;
        }
        let solution = moments.inverse() * weighted_heights;
        let gradient = solution.truncate();
        let at_origin = origin.z + solution.z - gradient.dot(origin.truncate());
        solution.is_finite().then_some(Self { gradient, at_origin })
    }

    #[inline]
    pub fn at(self, point: Vec2) -> f64 {
        self.gradient.dot(point) + self.at_origin
    }

    pub fn range_over(self, corners: &[Vec2]) -> Range<f64> {
        let heights = corners.iter().map(|&corner| self.at(corner));
        heights.fold(f64::INFINITY..f64::NEG_INFINITY, |range, z| range.start.min(z)..range.end.max(z))
    }

    /// The box round an area that lies on the slope.
    pub fn bounds(self, area: &ConvexPolygon) -> Aabb {
        let [min, max] = area.bounds();
        let heights = self.range_over(area.corners());
        Aabb { min: min.extend(heights.start), max: max.extend(heights.end) }
    }

    /// Where this slope, raised by `lift`, is no higher than `other`.
    pub fn below(self, lift: f64, other: Self) -> HalfPlane {
        HalfPlane {
            normal: self.gradient - other.gradient,
            distance: other.at_origin - self.at_origin - lift,
        }
    }

    /// Where this slope, raised by `lift`, is on the solid side of a plane.
    #[inline]
    pub fn behind(self, lift: f64, plane: Plane) -> HalfPlane {
        HalfPlane {
            normal: plane.normal.truncate() + self.gradient * plane.normal.z,
            distance: plane.distance - (self.at_origin + lift) * plane.normal.z,
        }
    }
}
