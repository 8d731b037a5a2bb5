//! A convex solid as its faces, made by cutting a box.

use super::aabb::Aabb;
use super::convex::Plane;
use super::vector::Vec3;

/// A piece that is thinner than this fraction of the box's diagonal counts as empty.
const EPSILON: f64 = 1e-9;

#[derive(Clone)]
pub struct Polytope {
    /// Each face's corners go anticlockwise, seen from outside.
    pub faces: Vec<(Plane, Vec<Vec3>)>,
    /// The center and the diagonal of the box that the polytope was cut from.
    center: Vec3,
    diagonal: f64,
}

impl Polytope {
    pub fn cuboid(bounds: Aabb) -> Self {
        let mut all = Self { faces: Vec::new(), center: bounds.center(), diagonal: bounds.size().length() };
        let sides = bounds.planes();
        all.faces = sides.iter().map(|&side| (side, all.section(side, sides.into_iter()))).collect();
        all
    }

    /// The part that is on the solid side of a plane, if any. The normal must be a unit vector.
    pub fn clip(&self, plane: Plane) -> Option<Self> {
        let epsilon = self.diagonal * EPSILON;
        let heights = || self.corners().map(|corner| plane.signed_distance(corner));
        // A cap reaches `epsilon` past the other faces. A plane that is one of those must not cut that off as a sliver, which
        // would lack faces, and so have no bound at its next cut.
        let tolerance = 4.0 * epsilon;
        if heights().all(|height| height >= -tolerance) {
            return None;
        } else if heights().all(|height| height <= tolerance) {
            return Some(self.clone());
        }
        let cap = (plane, self.section(plane, self.faces.iter().map(|&(own, _)| own)));
        let kept = self.faces.iter().map(|(own, corners)| (*own, clip_polygon(corners, plane, -epsilon)));
        Some(Self { faces: kept.chain([cap]).filter(|(_, corners)| corners.len() > 2).collect(), ..*self })
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.corners())
    }

    fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.faces.iter().flat_map(|(_, corners)| corners).copied()
    }

    /// The polygon in `plane` that lies behind all the `others`.
    fn section(&self, plane: Plane, others: impl Iterator<Item = Plane>) -> Vec<Vec3> {
        let center = self.center - plane.normal * plane.signed_distance(self.center);
        let (u, v) = plane.normal.any_orthonormal_pair();
        let square = [u, v, -u, -v].map(|arm| center + arm * self.diagonal).to_vec();
        others.fold(square, |polygon, other| clip_polygon(&polygon, other, self.diagonal * EPSILON))
    }
}

/// The part of a convex polygon that is behind a plane (Sutherland-Hodgman).
fn clip_polygon(polygon: &[Vec3], plane: Plane, epsilon: f64) -> Vec<Vec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [a, b] = [from, to].map(|corner| plane.signed_distance(corner) - epsilon);
        if a <= 0.0 {
            kept.push(from);
        }
        if a * b < 0.0 {
            kept.push(from.lerp(to, a / (a - b)));
        }
    }
    kept
}
