//! A level of brushes and triangles.

use std::hash::Hasher;

use super::collision::earlier;
use super::{Collision, Contents, Hull, Lattice, Stratum};
use crate::geometry::{Aabb, Bvh, Contact, Convex, Plane, Shaft, Triangle, Vec3, raised};

/// Keeps a ray that only grazes a brush, or starts on its surface, from hitting it.
const RAY_SKIN: f64 = 1e-4;

#[derive(Clone)]
enum Shape {
    Brush(Box<[Plane]>, Aabb),
    Triangle(Triangle),
}

/// One convex part of a level.
#[derive(Clone)]
pub struct Solid {
    shape: Shape,
    contents: Contents,
}

impl Solid {
    /// `planes` must include the sides of `bounds`, as a map compiler's brushes do.
    pub fn brush(planes: Vec<Plane>, bounds: Aabb, contents: Contents) -> Self {
        Self { shape: Shape::Brush(planes.into(), bounds), contents }
    }

    pub fn triangle(triangle: Triangle, contents: Contents) -> Self {
        Self { shape: Shape::Triangle(triangle), contents }
    }

    fn bounds(&self) -> Aabb {
        match &self.shape {
            Shape::Brush(_, bounds) => *bounds,
            Shape::Triangle(triangle) => triangle.bounds(),
        }
    }

    fn ray(&self, from: Vec3, motion: Vec3) -> Option<Contact> {
        match &self.shape {
            _ if !self.contents.contains(Contents::OPAQUE) => None,
            // Slightly thick, so that it cannot run along the seam of two brushes.
            Shape::Brush(planes, _) => planes.sweep(from, Vec3::splat(2.0 * RAY_SKIN), motion, RAY_SKIN),
            Shape::Triangle(triangle) => triangle.ray(from, motion),
        }
    }
}

impl Convex for Solid {
    fn all_planes(&self, visit: impl FnMut(Plane) -> bool) -> bool {
        match &self.shape {
            Shape::Brush(planes, _) => planes.all_planes(visit),
            Shape::Triangle(triangle) => triangle.all_planes(visit),
        }
    }
}

struct Indexed {
    solids: Vec<Solid>,
    tree: Bvh,
}

impl Indexed {
    fn new(solids: Vec<Solid>) -> Self {
        let bounds: Vec<_> = solids.iter().map(Solid::bounds).collect();
        Self { tree: Bvh::new(&bounds), solids }
    }

    fn within(&self, region: Aabb, mut visit: impl FnMut(&Solid)) {
        self.tree.within(region, |index| visit(&self.solids[index]));
    }
}

pub struct Solids {
    obstacles: Indexed,
    /// Kept apart because they are few and asked about on every tick.
    hazards: Indexed,
    bounds: Aabb,
}

impl Solids {
    pub fn new(mut solids: Vec<Solid>) -> Self {
        let bounds = solids.iter().fold(Aabb::EMPTY, |all, solid| all.union(solid.bounds()));
        let hazards = solids.iter().filter(|solid| solid.contents.intersects(Contents::HAZARD));
        let hazards = Indexed::new(hazards.cloned().collect());
        solids.retain(|solid| !Contents::HAZARD.contains(solid.contents));
        Self { obstacles: Indexed::new(solids), hazards, bounds }
    }
}

fn space_taken(hull: &Hull, feet: Vec3) -> Aabb {
    Aabb::around([hull.centre(feet)]).grown(hull.half + 2.0 * hull.skin)
}

impl Collision for Solids {
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn fingerprint(&self) -> u64 {
        let solids = self.obstacles.solids.iter().chain(&self.hazards.solids);
        // A sum, so that an exporter may write the same parts in another order.
        solids.filter(|solid| solid.contents != Contents::OPAQUE).fold(0, |sum: u64, solid| {
            let mut hash = fnv::FnvHasher::default();
            let mut add = |point: Vec3| {
                for coordinate in point.to_array() {
                    hash.write(&(coordinate as f32 + 0.0).to_le_bytes());
                }
            };
            match &solid.shape {
                Shape::Triangle(triangle) => triangle.corners.into_iter().for_each(add),
                Shape::Brush(planes, _) => planes.iter().for_each(|plane| add(plane.normal * plane.distance)),
            }
            hash.write(&[(solid.contents - Contents::OPAQUE).bits()]);
            sum.wrapping_add(hash.finish())
        })
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let centre = hull.centre(feet);
        let mut first: Option<Contact> = None;
        self.obstacles.tree.sweep(centre, hull.half, motion, |index| {
            let solid = &self.obstacles.solids[index];
            if solid.contents.intersects(hull.stopped_by)
                && let Some(contact) = solid.sweep(centre, hull.half, motion, hull.skin)
            {
                first = Some(earlier(first, contact, motion));
            }
            first.map_or(1.0, |contact| contact.fraction)
        });
        first
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        let mut fits = true;
        self.obstacles.within(space_taken(hull, feet), |solid| {
            fits = fits
                && !(solid.contents.intersects(hull.stopped_by)
                    && solid.overlaps(hull.centre(feet), hull.half, hull.skin));
        });
        fits
    }

    fn hazards(&self, hull: &Hull, feet: Vec3) -> Contents {
        let mut found = Contents::empty();
        self.hazards.within(space_taken(hull, feet), |solid| {
            let (half, lift) = hull.exposed_to(solid.contents);
            if solid.overlaps(raised(feet, lift), half, hull.skin) {
                found |= solid.contents & Contents::HAZARD;
            }
        });
        found
    }

    fn ray(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        let mut first: Option<Contact> = None;
        self.obstacles.tree.sweep(from, Vec3::ZERO, to - from, |index| {
            if let Some(contact) = self.obstacles.solids[index].ray(from, to - from) {
                first = Some(earlier(first, contact, to - from));
            }
            first.map_or(1.0, |contact| contact.fraction)
        });
        first
    }

    fn hides(&self, from: Vec3, to: Vec3) -> bool {
        let mut hidden = false;
        self.obstacles.tree.sweep(from, Vec3::ZERO, to - from, |index| {
            hidden = self.obstacles.solids[index].ray(from, to - from).is_some();
            if hidden { -1.0 } else { 1.0 }
        });
        hidden
    }

    fn strata(&self, hull: &Hull, lattice: &Lattice, report: &mut dyn FnMut(usize, usize, Stratum)) {
        let last = lattice.spot(lattice.side - 1, lattice.side - 1);
        let region =
            Aabb { min: lattice.first.extend(self.bounds.min.z), max: last.extend(self.bounds.max.z) };
        let region = region.grown(hull.half + 2.0 * hull.skin);
        let mut shaft = Shaft::default();
        let mut rasterise = |solid: &Solid, (half, lift): (Vec3, f64), hazard: bool| {
            shaft.load(solid, half, lift);
            let reach = solid.bounds().grown(half);
            let [columns, rows] = lattice.covering(reach.min.truncate(), reach.max.truncate());
            for row in rows {
                for column in columns.clone() {
                    if let Some((bottom, top, flatness)) = shaft.pierce(lattice.spot(column, row), hull.skin)
                    {
                        report(column, row, Stratum { bottom, top, flatness, hazard });
                    }
                }
            }
        };
        self.obstacles.within(region, |solid| {
            if solid.contents.intersects(hull.stopped_by) {
                rasterise(solid, (hull.half, hull.half.z), false);
            }
        });
        self.hazards.within(region, |solid| rasterise(solid, hull.exposed_to(solid.contents), true));
    }
}
