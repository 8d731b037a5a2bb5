//! A closed surface of triangles, and whether a point is inside it.

use std::cmp::Ordering;
use std::sync::OnceLock;

use robust::{Coord, Coord3D, orient2d, orient3d};

use crate::geometry::{Aabb, Bvh, Vec3};

/// Where a point lies with respect to a shell.
#[derive(Clone, Copy, PartialEq)]
pub enum Location {
    Inside,
    /// Not inside, but with some of the shell straight above.
    Beneath,
    Elsewhere,
}

pub struct Shell {
    /// Neighbours are wound the same way, and have exactly the same corners.
    triangles: Vec<[Vec3; 3]>,
    pub bounds: Aabb,
    /// Whether the file has the faces looking in, as those of a room or a cavity do.
    pub faces_inward: bool,
    /// Built on first use, because most shells are never asked about.
    tree: OnceLock<Bvh>,
}

impl Shell {
    pub fn new(triangles: Vec<[Vec3; 3]>, faces_inward: bool) -> Self {
        let bounds = Aabb::from_points(triangles.iter().flatten().copied());
        Self { triangles, bounds, faces_inward, tree: OnceLock::new() }
    }

    /// The volume of the bounds.
    pub fn box_volume(&self) -> f64 {
        self.bounds.size().element_product()
    }

    /// Whether a point is strictly inside.
    pub fn contains(&self, point: Vec3) -> bool {
        self.bounds.contains(point) && self.locate(point) == Location::Inside
    }

    /// Finds the winding number along a ray straight up. Unlike parity, that is right where a shell overlaps itself.
    pub fn locate(&self, point: Vec3) -> Location {
        let tree = self.tree.get_or_init(|| {
            let bounds: Vec<_> = self.triangles.iter().copied().map(Aabb::from_points).collect();
            Bvh::new(&bounds)
        });
        let mut winding = 0;
        let mut is_covered = false;
        let mut is_on_surface = false;
        let to_top = Vec3::Z * (self.bounds.max.z - point.z).max(0.0);
        tree.sweep(point, Vec3::ZERO, to_top, |index| {
            let [a, b, c] = self.triangles[index];
            let side = side_of_plane([a, b, c], point);
            if side == Ordering::Equal {
                is_on_surface |= Aabb::from_points([a, b, c]).contains(point);
            } else if [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| side_of_edge(from, to, point) == side)
            {
                winding += side as i32;
                is_covered = true;
            }
            1.0
        });
        if winding != 0 && !is_on_surface {
            Location::Inside
        } else if is_covered {
            Location::Beneath
        } else {
            Location::Elsewhere
        }
    }
}

fn sign(value: f64) -> Ordering {
    value.partial_cmp(&0.0).unwrap_or(Ordering::Equal)
}

/// `Greater` if the point is behind the triangle's plane. Exact.
fn side_of_plane(corners: [Vec3; 3], point: Vec3) -> Ordering {
    let coord = |Vec3 { x, y, z }| Coord3D { x, y, z };
    let [a, b, c] = corners.map(coord);
    sign(orient3d(a, b, c, coord(point)))
}

/// `Greater` if the point is left of the edge, seen from above. A point on the edge counts as moved a little
/// along x and less along y, so a ray through an edge or a corner crosses the surface just once.
fn side_of_edge(from: Vec3, to: Vec3, point: Vec3) -> Ordering {
    let coord = |Vec3 { x, y, .. }| Coord { x, y };
    sign(orient2d(coord(from), coord(to), coord(point))).then(sign(from.y - to.y)).then(sign(to.x - from.x))
}
