//! The ground that a building or a post takes up: a rotated rectangle or a circle.

use std::f64::consts::TAU;
use std::ops::Range;

use super::convex::Plane;
use super::convex_polygon::HalfPlane;
use super::vector::Vec2;

/// A circle collides as the polygon round it, which is at most half a percent wider.
const CIRCLE_SIDES: u32 = 32;

/// A rectangle with rounded corners, which covers both a plain rectangle and a circle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    pub center: Vec2,
    half: Vec2,
    /// The unit vector along the width.
    axis: Vec2,
    radius: f64,
}

impl Footprint {
    /// `angle` is in radians, from x towards y.
    pub fn rectangle(center: Vec2, size: Vec2, angle: f64) -> Self {
        Self { center, half: size / 2.0, axis: Vec2::from_angle(angle), radius: 0.0 }
    }

    pub fn circle(center: Vec2, radius: f64) -> Self {
        Self { center, half: Vec2::ZERO, axis: Vec2::X, radius }
    }

    /// Every number that defines the footprint, for use as a key.
    pub fn to_array(self) -> [f64; 7] {
        let Self { center, half, axis, radius } = self;
        [center.x, center.y, half.x, half.y, axis.x, axis.y, radius]
    }

    /// A copy at another center. With no `angle`, it is not turned.
    pub fn moved(self, center: Vec2, angle: Option<f64>) -> Self {
        Self { center, axis: angle.filter(|_| !self.is_circle()).map_or(self.axis, Vec2::from_angle), ..self }
    }

    /// A copy that is nowhere thinner than `thickness`.
    pub fn with_min_thickness(self, thickness: f64) -> Self {
        Self { half: self.half.max(Vec2::splat(thickness / 2.0 - self.radius)), ..self }
    }

    /// A copy that reaches `margin` further on every side. A rectangle keeps its square corners.
    pub fn grown(self, margin: f64) -> Self {
        if self.is_circle() {
            Self::circle(self.center, (self.radius + margin).max(0.0))
        } else {
            Self { half: (self.half + self.radius + margin).max(Vec2::ZERO), radius: 0.0, ..self }
        }
    }

    /// The fractions of a segment that lie inside. Empty if none do.
    #[inline]
    pub fn clip(&self, from: Vec2, to: Vec2) -> Range<f64> {
        let [start, motion] = [from - self.center, to - from];
        if self.is_circle() {
            let length_squared = motion.length_squared().max(f64::MIN_POSITIVE);
            let nearest = -start.dot(motion) / length_squared;
            let depth = self.radius * self.radius - (start + motion * nearest).length_squared();
            if depth <= 0.0 {
                return 0.0..0.0;
            }
            let half_chord = (depth / length_squared).sqrt();
            return (nearest - half_chord).max(0.0)..(nearest + half_chord).min(1.0);
        }
        let mut inside = 0.0..1.0_f64;
        for (axis, half) in [(self.axis, self.half.x), (self.axis.perp(), self.half.y)] {
            let (offset, rate, half) = (start.dot(axis), motion.dot(axis), half + self.radius);
            if rate != 0.0 {
                let [a, b] = [-half, half].map(|side| (side - offset) / rate);
                inside = a.min(b).max(inside.start)..a.max(b).min(inside.end);
            } else if offset.abs() >= half {
                return 0.0..0.0;
            }
        }
        inside
    }

    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        !self.clip(point, point).is_empty()
    }

    /// Of a circle, or of a rectangle's corners.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    pub fn is_circle(&self) -> bool {
        self.half == Vec2::ZERO
    }

    /// The min and max corners of the bounding box, grown by `margin`.
    pub fn bounds(&self, margin: f64) -> [Vec2; 2] {
        let reach = Vec2::new(self.extent(Vec2::X), self.extent(Vec2::Y)) + margin;
        [self.center - reach, self.center + reach]
    }

    /// A point's distance from the nearest edge, negative inside, and the outward normal there.
    pub fn distance_and_normal(&self, point: Vec2) -> (f64, Vec2) {
        let offset = point - self.center;
        let local = Vec2::new(offset.dot(self.axis), self.axis.perp_dot(offset));
        let outside = local.abs() - self.half;
        let (normal, distance) = match outside.max(Vec2::ZERO).normalize_and_length() {
            (direction, length) if length > 0.0 => (direction, length),
            _ => (if outside.x >= outside.y { Vec2::X } else { Vec2::Y }, outside.max_element()),
        };
        (distance - self.radius, self.axis.rotate(normal * local.signum()))
    }

    /// The vertical planes that the footprint collides as, with the bevels that a box needs.
    pub fn planes(&self) -> Vec<Plane> {
        let normals: Vec<_> = if self.radius > 0.0 {
            directions(CIRCLE_SIDES).collect()
        } else {
            directions(4).flat_map(|side| [side, self.axis.rotate(side)]).collect()
        };
        let side = |normal: Vec2| Plane {
            normal: normal.extend(0.0),
            distance: normal.dot(self.center) + self.extent(normal),
        };
        normals.into_iter().map(side).collect()
    }

    /// The sides of the area in which a square of half-side `half` overlaps the footprint.
    pub fn sides_grown_by(&self, half: f64) -> impl Iterator<Item = HalfPlane> + Clone + use<> {
        self.planes().into_iter().map(move |side| HalfPlane {
            normal: side.normal.truncate(),
            distance: side.distance + half * side.normal.abs().element_sum(),
        })
    }

    /// The furthest that [`Self::planes`] reach beyond the true edge.
    pub fn collision_margin(&self) -> f64 {
        self.radius * (1.0 / (TAU / 2.0 / f64::from(CIRCLE_SIDES)).cos() - 1.0)
    }

    /// Whether two footprints overlap by more than `skin`.
    pub fn overlaps(&self, other: &Self, skin: f64) -> bool {
        let separates = |normal: Vec2| {
            normal.dot(other.center - self.center).abs() >= self.extent(normal) + other.extent(normal) - skin
        };
        let edge_normals =
            [self.distance_and_normal(other.center).1, other.distance_and_normal(self.center).1];
        let axes = [self.axis, self.axis.perp(), other.axis, other.axis.perp()];
        !axes.into_iter().chain(edge_normals).any(separates)
    }

    /// Points round the edge, in order.
    pub fn outline(&self) -> Vec<Vec2> {
        if self.radius > 0.0 {
            return directions(CIRCLE_SIDES).map(|side| self.center + side * self.radius).collect();
        }
        let corners = [Vec2::ONE, Vec2::new(-1.0, 1.0), -Vec2::ONE, Vec2::new(1.0, -1.0)];
        corners.map(|corner| self.center + self.axis.rotate(corner * self.half)).into()
    }

    /// How far the footprint reaches from its center along a unit vector.
    fn extent(&self, direction: Vec2) -> f64 {
        Vec2::new(direction.dot(self.axis), self.axis.perp_dot(direction)).abs().dot(self.half) + self.radius
    }
}

/// `count` unit vectors, evenly spaced round a circle.
fn directions(count: u32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |index| Vec2::from_angle(TAU * f64::from(index) / f64::from(count)))
}
