//! A triangle, solid from both sides.

use super::aabb::Aabb;
use super::convex::{Contact, Convex, Plane};
use super::vector::Vec3;

/// Two directions with at least this cosine are the same.
const PARALLEL_COSINE: f64 = 1.0 - 1e-12;
/// A corner that is less far behind a plane is on it.
const MIN_DEPTH: f64 = 1e-7;

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    /// A bit for each of the nine bevels, set if that bevel differs from the axes and the normal.
    bevels: u16,
}

impl Triangle {
    /// `None` if the corners enclose no area.
    pub fn new(corners: [Vec3; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        let mut triangle = Self { corners, normal: (b - a).cross(c - a).try_normalize()?, bevels: 0 };
        for index in 0..9 {
            let is_new = |bevel: Vec3| {
                bevel.abs().max_element().max(bevel.dot(triangle.normal).abs()) < PARALLEL_COSINE
            };
            triangle.bevels |= u16::from(triangle.bevel(index).try_normalize().is_some_and(is_new)) << index;
        }
        Some(triangle)
    }

    /// A bevel's normal: the cross product of edge `index / 3` and axis `index % 3`.
    fn bevel(&self, index: usize) -> Vec3 {
        (self.corners[(index / 3 + 1) % 3] - self.corners[index / 3]).cross(Vec3::AXES[index % 3])
    }

    /// Whether one of the triangle's planes is a bevel's opposite, which only touches the far corner and bounds nothing.
    pub fn is_redundant(&self, plane: Plane) -> bool {
        let [a, b, c] = self.corners.map(|corner| -plane.signed_distance(corner));
        let (deepest, total) = (a.max(b).max(c), a + b + c);
        // At a bevel itself, only one corner is behind the plane.
        plane.normal.abs().max_element() < PARALLEL_COSINE && total > 1.5 * deepest && deepest > MIN_DEPTH
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.corners)
    }

    /// The area that the triangle covers when seen from above.
    pub fn horizontal_area(&self) -> f64 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).z.abs() / 2.0
    }

    /// Where the segment from `from` to `from + motion` crosses the triangle.
    pub fn raycast(&self, from: Vec3, motion: Vec3) -> Option<Contact> {
        let height = self.normal.dot(self.corners[0] - from);
        let approach = self.normal.dot(motion);
        (reaches_plane(height, approach) && self.ray_test(from)(motion))
            .then(|| Contact { fraction: height / approach, normal: self.normal * -approach.signum() })
    }

    /// Returns a branchless test of whether a motion that starts at `from` crosses the triangle.
    #[inline]
    pub fn ray_test(&self, from: Vec3) -> impl Fn(Vec3) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner - from);
        let height = self.normal.dot(a);
        // Neighbours compute the same volume for the edge they share, so no ray slips between.
        let edge_normals = [a.cross(b), b.cross(c), c.cross(a)];
        move |motion| {
            let approach = self.normal.dot(motion);
            let [a, b, c] = edge_normals.map(|edge| edge.dot(motion) * approach >= 0.0);
            reaches_plane(height, approach) & a & b & c
        }
    }
}

#[inline]
fn reaches_plane(height: f64, approach: f64) -> bool {
    (height * approach > 0.0) & (height.abs() < approach.abs())
}

impl Convex for Triangle {
    /// The separating axes of a triangle and a box, the likeliest first.
    fn all_planes(&self, mut visit: impl FnMut(Plane) -> bool) -> bool {
        let mut normal = self.normal;
        let mut axes = Vec3::AXES.into_iter().rev();
        let mut bevels = self.bevels;
        loop {
            let [a, b, c] = self.corners.map(|corner| normal.dot(corner));
            let (high, low) = if a < b { (b, a) } else { (a, b) };
            let high = if c > high { c } else { high };
            let low = if c < low { c } else { low };
            if !(visit(Plane { normal, distance: high }) && visit(Plane { normal: -normal, distance: -low }))
            {
                return false;
            }
            normal = match axes.next() {
                Some(axis) => axis,
                None if bevels == 0 => return true,
                None => {
                    let index = bevels.trailing_zeros();
                    bevels &= bevels - 1;
                    self.bevel(index as usize).normalize()
                }
            };
        }
    }
}
