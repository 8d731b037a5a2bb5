//! Shapes and the pure functions on them. Z is up; [`Frame`] converts at the edges.

mod bits;
mod bvh;
mod cell_walk;
mod cells;
mod convex;
mod footprint;
mod frame;
mod polygon;
mod polytope;
mod triangle;

pub use bits::{Bits, cells_of};
pub use bvh::{Bvh, FAN};
pub use cell_walk::CellWalk;
pub use cells::{Cells, NEIGHBOURS, SIDES, between};
pub use convex::{Contact, Convex, Plane};
pub use footprint::Footprint;
pub use frame::{Frame, amount, rounded};
pub use glam::{DVec2 as Vec2, DVec3 as Vec3};
pub use polygon::{BadPolygon, Polygon};
pub use polytope::Polytope;
pub use triangle::Triangle;

/// No coordinate may be larger than this: squares of it must stay far from overflow.
pub const COORDINATE_LIMIT: f64 = 1e9;

/// Whether a position from outside is a number that can be worked with.
pub fn is_usable(point: Vec3) -> bool {
    point.is_finite() && point.abs().max_element() <= COORDINATE_LIMIT
}

/// The distance between two points as seen from above.
pub fn across(a: Vec3, b: Vec3) -> f64 {
    a.truncate().distance(b.truncate())
}

pub fn raised(point: Vec3, height: f64) -> Vec3 {
    point + Vec3::Z * height
}

pub fn path_length(points: &[Vec3]) -> f64 {
    points.windows(2).fold(0.0, |sum, leg| sum + leg[0].distance(leg[1]))
}

pub fn nearest_on_segment(from: Vec3, to: Vec3, point: Vec3) -> Vec3 {
    let span = to - from;
    let share = (point - from).dot(span) / span.length_squared().max(f64::MIN_POSITIVE);
    from + span * share.clamp(0.0, 1.0)
}

/// A box that is aligned with the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn touches(&self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn sides(&self) -> [Plane; 6] {
        let side = |normal: Vec3| Plane {
            normal,
            distance: normal.dot(if normal.element_sum() > 0.0 { self.max } else { self.min }),
        };
        [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].map(side)
    }

    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }
}
