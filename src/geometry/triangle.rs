//! A triangle, solid from both sides.

use super::{Aabb, Contact, Convex, Plane, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
}

impl Triangle {
    /// `None` if the corners enclose no area.
    pub fn new(corners: [Vec3; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        Some(Self { corners, normal: (b - a).cross(c - a).try_normalize()? })
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners)
    }

    /// The area that it covers when seen from above.
    pub fn footprint(&self) -> f64 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).z.abs() / 2.0
    }

    /// Where a segment crosses it.
    pub fn ray(&self, from: Vec3, motion: Vec3) -> Option<Contact> {
        let [a, b, c] = self.corners.map(|corner| corner - from);
        let (height, approach) = (self.normal.dot(a), self.normal.dot(motion));
        if height * approach <= 0.0 || height.abs() >= approach.abs() {
            return None;
        }
        // Neighbours compute the same volume for the edge they share, so no ray slips between.
        let volumes = [a.cross(b), b.cross(c), c.cross(a)].map(|face| face.dot(motion) * approach);
        volumes
            .iter()
            .all(|&volume| volume >= 0.0)
            .then(|| Contact { fraction: height / approach, normal: self.normal * -approach.signum() })
    }
}

impl Convex for Triangle {
    /// The separating axes of a triangle and a box, the likeliest first.
    fn all_planes(&self, mut visit: impl FnMut(Plane) -> bool) -> bool {
        let [a, b, c] = self.corners;
        let mut slab = |normal: Vec3| {
            let [a, b, c] = self.corners.map(|corner| normal.dot(corner));
            visit(Plane { normal, distance: a.max(b).max(c) })
                && visit(Plane { normal: -normal, distance: -a.min(b).min(c) })
        };
        slab(self.normal)
            && Vec3::AXES.into_iter().all(&mut slab)
            && [b - a, c - b, a - c].into_iter().all(|edge| {
                Vec3::AXES.into_iter().all(|axis| {
                    let bevel = edge.cross(axis);
                    let square = bevel.length_squared();
                    let repeats_an_axis = bevel.abs().max_element().powi(2) >= square * (1.0 - 1e-12);
                    repeats_an_axis || slab(bevel / square.sqrt())
                })
            })
    }
}
