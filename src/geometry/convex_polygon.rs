//! Convex polygons in the plane, made and cut by half-planes.

use std::ops::Range;

use smallvec::SmallVec;

use super::vector::Vec2;

/// An edge that is shorter than this has no reliable direction.
const MIN_EDGE: f64 = 1e-9;

/// The inside is where `normal · p <= distance`. The normal need not be a unit vector.
#[derive(Clone, Copy, Debug)]
pub struct HalfPlane {
    pub normal: Vec2,
    pub distance: f64,
}

impl HalfPlane {
    /// How far outside a point is, times the normal's length.
    #[inline]
    pub fn excess(self, point: Vec2) -> f64 {
        self.normal.dot(point) - self.distance
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, distance: -self.distance }
    }

    /// The half-plane with its edge moved out by `margin`.
    pub fn grown(self, margin: f64) -> Self {
        Self { distance: self.distance + margin * self.normal.length(), ..self }
    }
}

/// The corners go anticlockwise. An empty polygon has none.
#[derive(Debug, Default)]
pub struct ConvexPolygon(SmallVec<[Vec2; 7]>);

impl Clone for ConvexPolygon {
    #[inline]
    fn clone(&self) -> Self {
        // A `SmallVec` clones itself one item at a time.
        Self::from_corners(&self.0)
    }
}

impl ConvexPolygon {
    pub fn from_corners(corners: &[Vec2]) -> Self {
        Self(SmallVec::from_slice(corners))
    }

    pub fn rectangle([min, max]: [Vec2; 2]) -> Self {
        if min.cmplt(max).all() {
            Self::from_corners(&[min, min.with_x(max.x), max, min.with_y(max.y)])
        } else {
            Self::default()
        }
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bounds(&self) -> [Vec2; 2] {
        bounds_of(&self.0)
    }

    /// The half-planes whose intersection this is, with unit normals.
    pub fn sides(&self) -> impl Iterator<Item = HalfPlane> {
        edges_of(&self.0).filter_map(|[from, to]| {
            let (direction, length) = (to - from).normalize_and_length();
            let normal = -direction.perp();
            (length > MIN_EDGE).then(|| HalfPlane { normal, distance: normal.dot(from) })
        })
    }

    /// The least and the most by which a corner is outside a half-plane.
    #[inline]
    pub fn excess_range(&self, side: HalfPlane) -> Range<f64> {
        let mut range = f64::INFINITY..f64::NEG_INFINITY;
        for &corner in &self.0 {
            let excess = side.excess(corner);
            range.start = if excess < range.start { excess } else { range.start };
            range.end = if excess > range.end { excess } else { range.end };
        }
        range
    }

    #[inline]
    pub fn is_outside(&self, side: HalfPlane) -> bool {
        self.0.iter().all(|&corner| side.excess(corner) >= 0.0)
    }

    #[inline]
    pub fn is_inside(&self, side: HalfPlane) -> bool {
        self.0.iter().all(|&corner| side.excess(corner) <= 0.0)
    }

    /// Keeps the part that is inside a half-plane.
    #[inline]
    pub fn clip(&mut self, side: HalfPlane) {
        if !self.is_inside(side) {
            *self = self.cut_by(side);
        }
    }

    /// The part that is inside all of `sides`.
    #[inline]
    pub fn clipped(mut self, sides: impl IntoIterator<Item = HalfPlane>) -> Self {
        for side in sides {
            self.clip(side);
            if self.is_empty() {
                break;
            }
        }
        self
    }

    /// Whether no side of either polygon separates them.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let separates = |own: &Self, other: &Self| {
            edges_of(&own.0).any(|[from, to]| {
                let edge = to - from;
                other.0.iter().all(|&corner| edge.perp_dot(corner - from) < 0.0)
                    && edge.length_squared() > MIN_EDGE * MIN_EDGE
            })
        };
        !separates(self, other) && !separates(other, self)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let side = |[from, to]: [Vec2; 2]| {
            let normal = -(to - from).perp();
            HalfPlane { normal, distance: normal.dot(from) }
        };
        let is_edge = |[from, to]: &[Vec2; 2]| from.distance_squared(*to) > MIN_EDGE * MIN_EDGE;
        if other.is_empty() {
            Self::default()
        } else {
            self.clone().clipped(edges_of(&other.0).filter(is_edge).map(side))
        }
    }

    /// The polygon with its sides moved out by `margin`. Sharp corners are cut off square.
    pub fn grown(&self, margin: f64) -> Self {
        let [min, max] = self.bounds();
        Self::rectangle([min - margin, max + margin]).clipped(self.sides().map(|side| side.grown(margin)))
    }

    /// The mean of the corners. `None` if the polygon is empty.
    pub fn center(&self) -> Option<Vec2> {
        (!self.is_empty()).then(|| self.0.iter().sum::<Vec2>() / self.0.len() as f64)
    }

    /// The part that is inside a half-plane (Sutherland-Hodgman).
    #[inline]
    pub fn cut_by(&self, side: HalfPlane) -> Self {
        let mut kept = SmallVec::new();
        let Some(&last) = self.0.last() else { return Self(kept) };
        let (mut from, mut from_excess) = (last, side.excess(last));
        for &to in &self.0 {
            let to_excess = side.excess(to);
            if from_excess * to_excess < 0.0 {
                kept.push(from + (to - from) * (from_excess / (from_excess - to_excess)));
            }
            if to_excess <= 0.0 {
                kept.push(to);
            }
            (from, from_excess) = (to, to_excess);
        }
        if kept.len() < 3 {
            kept.clear();
        }
        Self(kept)
    }
}

/// The edges of a closed outline, starting with the one that ends at its first corner.
#[inline]
pub fn edges_of<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> + Clone {
    let previous = move |index: usize| corners[if index == 0 { corners.len() } else { index } - 1];
    corners.iter().enumerate().map(move |(index, &corner)| [previous(index), corner])
}

/// The min and max corners of the box round some points.
pub fn bounds_of(points: &[Vec2]) -> [Vec2; 2] {
    points
        .iter()
        .fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], &point| [min.min(point), max.max(point)])
}

#[inline]
pub fn bounds_overlap(a: [Vec2; 2], b: [Vec2; 2]) -> bool {
    a[0].cmple(b[1]).all() & b[0].cmple(a[1]).all()
}

/// The point of a segment that is nearest to `point`.
#[inline]
pub fn nearest_on_edge([from, to]: [Vec2; 2], point: Vec2) -> Vec2 {
    let edge = to - from;
    from + edge * ((point - from).dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// Whether a point is in the convex polygon with these corners, or on its edge.
#[inline]
pub fn contains(corners: &[Vec2], point: Vec2) -> bool {
    edges_of(corners).all(|[from, to]| (to - from).perp_dot(point - from) >= 0.0)
}
