//! A level of brushes and triangles.

use std::hash::Hasher;

use super::collision::{Collision, Contents, Hull, earlier};
use super::faces::Faces;
use super::strata::Strata;
use crate::geometry::{Aabb, Bvh, Contact, Convex, FAN, Plane, Polytope, Triangle, Vec3, raised};

/// Keeps a ray that only grazes a brush, or starts on its surface, from hitting it.
pub(super) const RAY_SKIN: f64 = 1e-4;

#[derive(Clone)]
enum Shape {
    Brush(Box<[Plane]>, Aabb),
    Triangle(Triangle),
}

/// One convex part of a level.
#[derive(Clone)]
pub struct Solid {
    shape: Shape,
    pub contents: Contents,
}

impl Solid {
    /// `planes` must include the sides of `bounds`, as a map compiler's brushes do.
    pub fn brush(planes: Vec<Plane>, bounds: Aabb, contents: Contents) -> Self {
        Self { shape: Shape::Brush(planes.into(), bounds), contents }
    }

    pub fn triangle(triangle: Triangle, contents: Contents) -> Self {
        Self { shape: Shape::Triangle(triangle), contents }
    }

    pub fn cuboid(bounds: Aabb, contents: Contents) -> Self {
        Self::brush(bounds.sides().into(), bounds, contents)
    }

    pub fn moves(&self) -> bool {
        self.contents.contains(Contents::MOVER)
    }

    /// Makes a mover's solid an ordinary one.
    pub fn fix(&mut self) {
        if self.moves() {
            self.contents = (self.contents - Contents::MOVER) | Contents::SOLID;
        }
    }

    pub fn bounds(&self) -> Aabb {
        match &self.shape {
            Shape::Brush(_, bounds) => *bounds,
            Shape::Triangle(triangle) => triangle.bounds(),
        }
    }

    pub fn faces(&self, visit: Faces) {
        match &self.shape {
            Shape::Brush(planes, bounds) => {
                let mut sound = planes.iter().filter(|plane| plane.normal.is_normalized());
                let shape = sound.try_fold(Polytope::cuboid(*bounds), |shape, &plane| shape.cut(plane));
                shape
                    .iter()
                    .flat_map(|shape| &shape.faces)
                    .for_each(|(_, corners)| visit(corners, self.contents));
            }
            Shape::Triangle(triangle) => visit(&triangle.corners, self.contents),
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

    /// A test of whether [`Self::ray`] would hit it.
    #[inline]
    fn screen(&self, from: Vec3) -> impl Fn(Vec3) -> bool {
        let quick = match &self.shape {
            Shape::Triangle(triangle) if self.contents.contains(Contents::OPAQUE) => {
                Some(triangle.screen(from))
            }
            _ => None,
        };
        move |motion| quick.as_ref().map_or_else(|| self.ray(from, motion).is_some(), |stops| stops(motion))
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

    fn faces(&self, visit: Faces) {
        let plain = self.obstacles.solids.iter().filter(|solid| !solid.contents.intersects(Contents::HAZARD));
        plain.chain(&self.hazards.solids).for_each(|solid| solid.faces(visit));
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
            hash.write(&(solid.contents - Contents::OPAQUE - Contents::TANGIBLE).bits().to_le_bytes());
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

    fn hides_each(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        let fan = |ends: &[Vec3]| {
            let motions: Vec<_> = ends.iter().map(|to| to - from).collect();
            self.obstacles.tree.fan(from, &motions, |index| self.obstacles.solids[index].screen(from))
        };
        ends.chunks(FAN).flat_map(fan).collect()
    }

    fn strata(&self, hull: &Hull, strata: &mut Strata) {
        let [first, last] = [0, strata.side - 1].map(|line| strata.spot(line, line));
        let region = Aabb { min: first.extend(self.bounds.min.z), max: last.extend(self.bounds.max.z) };
        let region = region.grown(hull.half + 2.0 * hull.skin);
        let mut rasterise = |solid: &Solid, exposed: (Vec3, f64), hazard: bool| {
            let Aabb { min, max } = solid.bounds();
            strata.add_solid(solid, [min.y, max.y], exposed, hazard);
        };
        self.obstacles.within(region, |solid| {
            if solid.contents.intersects(hull.stopped_by) {
                rasterise(solid, (hull.half, hull.half.z), false);
            }
        });
        self.hazards.within(region, |solid| rasterise(solid, hull.exposed_to(solid.contents), true));
    }
}
