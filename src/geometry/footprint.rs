//! The ground that a building or a post takes up: a turned rectangle or a circle.

use std::f64::consts::TAU;

use super::Vec2;
use super::convex::Plane;

/// A circle collides as the polygon round it, which is at most half a percent wider.
const CIRCLE_SIDES: u32 = 32;

/// A rectangle with rounded corners, of which each kind is a special case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    pub centre: Vec2,
    half: Vec2,
    /// The unit vector along its width.
    axis: Vec2,
    radius: f64,
}

impl Footprint {
    /// `angle` is in radians, from x towards y.
    pub fn rectangle(centre: Vec2, size: Vec2, angle: f64) -> Self {
        Self { centre, half: size / 2.0, axis: Vec2::from_angle(angle), radius: 0.0 }
    }

    pub fn circle(centre: Vec2, radius: f64) -> Self {
        Self { centre, half: Vec2::ZERO, axis: Vec2::X, radius }
    }

    /// All that tells it from another.
    pub fn numbers(&self) -> [f64; 7] {
        let Self { centre, half, axis, radius } = *self;
        [centre.x, centre.y, half.x, half.y, axis.x, axis.y, radius]
    }

    /// The same, but nowhere thinner than `thickness`.
    pub fn at_least(self, thickness: f64) -> Self {
        Self { half: self.half.max(Vec2::splat(thickness / 2.0 - self.radius)), ..self }
    }

    /// The corners of the box round it, grown by `margin`.
    pub fn bounds(&self, margin: f64) -> [Vec2; 2] {
        let reach = Vec2::new(self.extent(Vec2::X), self.extent(Vec2::Y)) + margin;
        [self.centre - reach, self.centre + reach]
    }

    /// How far a point is outside it, negative inside; and the way straight out at the nearest edge.
    pub fn edge_from(&self, point: Vec2) -> (f64, Vec2) {
        let offset = point - self.centre;
        let local = Vec2::new(offset.dot(self.axis), self.axis.perp_dot(offset));
        let excess = local.abs() - self.half;
        let (way_out, distance) = match excess.max(Vec2::ZERO).normalize_and_length() {
            (direction, length) if length > 0.0 => (direction, length),
            _ => (if excess.x >= excess.y { Vec2::X } else { Vec2::Y }, excess.max_element()),
        };
        (distance - self.radius, self.axis.rotate(way_out * local.signum()))
    }

    /// Its upright sides, with the bevels that a box needs.
    pub fn sides(&self) -> Vec<Plane> {
        let normals: Vec<_> = if self.radius > 0.0 {
            compass(CIRCLE_SIDES).collect()
        } else {
            compass(4).flat_map(|side| [side, self.axis.rotate(side)]).collect()
        };
        let side = |normal: Vec2| Plane {
            normal: normal.extend(0.0),
            distance: normal.dot(self.centre) + self.extent(normal),
        };
        normals.into_iter().map(side).collect()
    }

    /// How far its sides reach beyond its true edge, at most.
    pub fn excess(&self) -> f64 {
        self.radius * (1.0 / (TAU / 2.0 / f64::from(CIRCLE_SIDES)).cos() - 1.0)
    }

    /// Whether the two share ground more than `skin` deep.
    pub fn overlaps(&self, other: &Self, skin: f64) -> bool {
        let apart = |normal: Vec2| {
            normal.dot(other.centre - self.centre).abs() >= self.extent(normal) + other.extent(normal) - skin
        };
        let between = [self.edge_from(other.centre).1, other.edge_from(self.centre).1];
        ![self.axis, self.axis.perp(), other.axis, other.axis.perp()].into_iter().chain(between).any(apart)
    }

    /// Points round its edge, in order.
    pub fn outline(&self) -> Vec<Vec2> {
        if self.radius > 0.0 {
            return compass(CIRCLE_SIDES).map(|side| self.centre + side * self.radius).collect();
        }
        let corners = [Vec2::ONE, Vec2::new(-1.0, 1.0), -Vec2::ONE, Vec2::new(1.0, -1.0)];
        corners.map(|corner| self.centre + self.axis.rotate(corner * self.half)).into()
    }

    /// How far it reaches from its centre along a unit vector.
    fn extent(&self, direction: Vec2) -> f64 {
        Vec2::new(direction.dot(self.axis), self.axis.perp_dot(direction)).abs().dot(self.half) + self.radius
    }
}

fn compass(points: u32) -> impl Iterator<Item = Vec2> {
    (0..points).map(move |point| Vec2::from_angle(TAU * f64::from(point) / f64::from(points)))
}
