//! A convex solid as its faces, made by cutting a box.

use super::convex::Plane;
use super::{Aabb, Vec3};

/// As a share of the box's size: what is thinner than this is nothing.
const SLACK: f64 = 1e-9;

#[derive(Clone)]
pub struct Polytope {
    /// Each one's corners go anticlockwise, seen from outside.
    pub faces: Vec<(Plane, Vec<Vec3>)>,
    /// Of the box that it began as.
    middle: Vec3,
    reach: f64,
}

impl Polytope {
    pub fn cuboid(bounds: Aabb) -> Self {
        let mut all = Self { faces: Vec::new(), middle: bounds.centre(), reach: bounds.size().length() };
        let sides = bounds.sides();
        all.faces = sides.iter().map(|&side| (side, all.section(side, sides.into_iter()))).collect();
        all
    }

    /// The part that is on the solid side of a plane, whose normal is a unit vector.
    pub fn cut(&self, plane: Plane) -> Option<Self> {
        let (slack, heights) = (self.reach * SLACK, || self.corners().map(|corner| plane.height_of(corner)));
        if heights().all(|height| height >= -slack) {
            return None;
        } else if heights().all(|height| height <= slack) {
            return Some(self.clone());
        }
        let lid = (plane, self.section(plane, self.faces.iter().map(|&(own, _)| own)));
        let kept = self.faces.iter().map(|(own, corners)| (*own, behind(corners, plane, -slack)));
        Some(Self { faces: kept.chain([lid]).filter(|(_, corners)| corners.len() > 2).collect(), ..*self })
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners())
    }

    fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.faces.iter().flat_map(|(_, corners)| corners).copied()
    }

    fn section(&self, plane: Plane, others: impl Iterator<Item = Plane>) -> Vec<Vec3> {
        let (centre, (u, v)) =
            (self.middle - plane.normal * plane.height_of(self.middle), plane.normal.any_orthonormal_pair());
        let square = [u, v, -u, -v].map(|arm| centre + arm * self.reach).to_vec();
        others.fold(square, |polygon, other| behind(&polygon, other, self.reach * SLACK))
    }
}

fn behind(polygon: &[Vec3], plane: Plane, slack: f64) -> Vec<Vec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [a, b] = [from, to].map(|corner| plane.height_of(corner) - slack);
        kept.extend((a <= 0.0).then_some(from));
        kept.extend((a * b < 0.0).then(|| from.lerp(to, a / (a - b))));
    }
    kept
}
