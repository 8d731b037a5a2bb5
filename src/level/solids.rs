//! A level of brushes and triangles.

use glam::DAffine3;
use smallvec::SmallVec;

use super::closed_solids::ClosedSolids;
use super::collision::{Collision, NearSolid, hash_bytes};
use super::contents::Contents;
use super::faces::FaceVisitor;
use super::hull::{BodyBox, Hull};
use super::spans::Spans;
use crate::geometry::{
    Aabb, Bvh, Contact, Convex, MAX_PACKET_RAYS, Plane, Polytope, Triangle, Vec2, Vec3, earlier_contact,
    offset_up,
};

/// Keeps a ray that only grazes a brush, or starts on its surface, from hitting it.
pub(super) const RAY_SKIN: f64 = 1e-4;

#[derive(Clone)]
enum SolidShape {
    Brush(Box<[Plane]>, Aabb),
    Triangle(Triangle),
}

/// One convex part of a level.
#[derive(Clone)]
pub struct Solid {
    shape: SolidShape,
    pub contents: Contents,
    /// Whether a triangle's corners run clockwise, seen from its front. They cannot be put in order instead, because
    /// the fingerprint depends on them.
    is_mirrored: bool,
}

impl Solid {
    /// `planes` must include the sides of `bounds`, as a map compiler's brushes do.
    pub fn brush(planes: Vec<Plane>, bounds: Aabb, contents: Contents) -> Self {
        Self { shape: SolidShape::Brush(planes.into(), bounds), contents, is_mirrored: false }
    }

    pub fn triangle(triangle: Triangle, contents: Contents) -> Self {
        Self { shape: SolidShape::Triangle(triangle), contents, is_mirrored: false }
    }

    pub fn with_mirroring(self, is_mirrored: bool) -> Self {
        Self { is_mirrored, ..self }
    }

    /// The corners of a triangle that stops bodies, counter-clockwise from its front.
    fn front_corners(&self) -> Option<[Vec3; 3]> {
        let SolidShape::Triangle(Triangle { corners: [a, b, c], .. }) = self.shape else { return None };
        self.contents.contains(Contents::SOLID).then_some(if self.is_mirrored {
            [a, c, b]
        } else {
            [a, b, c]
        })
    }

    pub fn cuboid(bounds: Aabb, contents: Contents) -> Self {
        Self::brush(bounds.planes().into(), bounds, contents)
    }

    pub fn with_contents(&self, contents: Contents) -> Self {
        Self { contents, ..self.clone() }
    }

    /// `transform` may only turn and shift. A turned brush gets no bevels at its edges, so a box meets those a little early.
    pub fn transformed(&self, transform: DAffine3) -> Option<Self> {
        let shape = match &self.shape {
            SolidShape::Triangle(triangle) => SolidShape::Triangle(Triangle::new(
                triangle.corners.map(|corner| transform.transform_point3(corner)),
            )?),
            SolidShape::Brush(planes, bounds) => {
                let bounds =
                    Aabb::from_points(bounds.corners().map(|corner| transform.transform_point3(corner)));
                let moved = planes.iter().map(|plane| {
                    let normal = transform.transform_vector3(plane.normal);
                    Plane { normal, distance: plane.distance + normal.dot(transform.translation) }
                });
                SolidShape::Brush(moved.chain(bounds.planes()).collect(), bounds)
            }
        };
        Some(Self { shape, ..*self })
    }

    pub fn bounds(&self) -> Aabb {
        match &self.shape {
            SolidShape::Brush(_, bounds) => *bounds,
            SolidShape::Triangle(triangle) => triangle.bounds(),
        }
    }

    pub fn faces(&self, visit: FaceVisitor) {
        match &self.shape {
            SolidShape::Brush(planes, bounds) => {
                let mut valid = planes.iter().filter(|plane| plane.normal.is_normalized());
                let shape = valid.try_fold(Polytope::cuboid(*bounds), |shape, &plane| shape.clip(plane));
                let Some(shape) = shape else { return };
                for (_, corners) in &shape.faces {
                    visit(corners, self.contents);
                }
            }
            SolidShape::Triangle(triangle) => visit(&triangle.corners, self.contents),
        }
    }

    fn stops(&self, hull: &Hull) -> bool {
        self.contents.intersects(hull.stopped_by)
    }

    fn fingerprint(&self) -> u64 {
        let points: SmallVec<[Vec3; 16]> = match &self.shape {
            SolidShape::Triangle(triangle) => triangle.corners.into_iter().collect(),
            SolidShape::Brush(planes, _) => {
                planes.iter().map(|plane| plane.normal * plane.distance).collect()
            }
        };
        // Adding zero turns a negative zero into a positive one.
        let coordinates = points.iter().flat_map(Vec3::to_array).map(|value| value as f32 + 0.0);
        let contents = self.contents - Contents::OPAQUE - Contents::TANGIBLE;
        hash_bytes(coordinates.flat_map(f32::to_le_bytes).chain(contents.bits().to_le_bytes()))
    }

    pub(super) fn raycast(&self, from: Vec3, motion: Vec3) -> Option<Contact> {
        match &self.shape {
            _ if !self.contents.contains(Contents::OPAQUE) => None,
            // The ray is slightly thick, so that it cannot run along the seam of two brushes.
            SolidShape::Brush(planes, _) => planes.sweep(from, Vec3::splat(2.0 * RAY_SKIN), motion, RAY_SKIN),
            SolidShape::Triangle(triangle) => triangle.raycast(from, motion),
        }
    }

    /// Returns a test of whether a motion that starts at `from` hits the solid, as [`Self::raycast`] judges.
    #[inline]
    fn ray_test(&self, from: Vec3) -> impl Fn(Vec3) -> bool {
        let triangle_test = match &self.shape {
            SolidShape::Triangle(triangle) if self.contents.contains(Contents::OPAQUE) => {
                Some(triangle.ray_test(from))
            }
            _ => None,
        };
        move |motion| {
            triangle_test.as_ref().map_or_else(|| self.raycast(from, motion).is_some(), |hits| hits(motion))
        }
    }
}

impl Convex for Solid {
    fn all_planes(&self, visit: impl FnMut(Plane) -> bool) -> bool {
        match &self.shape {
            SolidShape::Brush(planes, _) => planes.all_planes(visit),
            SolidShape::Triangle(triangle) => triangle.all_planes(visit),
        }
    }
}

struct SolidTree {
    solids: Vec<Solid>,
    tree: Bvh,
}

impl SolidTree {
    fn new(solids: Vec<Solid>) -> Self {
        let bounds: Vec<_> = solids.iter().map(Solid::bounds).collect();
        Self { tree: Bvh::new(&bounds), solids }
    }

    /// A moving box's earliest contact. `test` gives its contact with one solid.
    fn sweep(
        &self,
        center: Vec3,
        half: Vec3,
        motion: Vec3,
        test: impl Fn(&Solid) -> Option<Contact>,
    ) -> Option<Contact> {
        let mut first = None;
        self.tree.sweep(center, half, motion, |index| {
            if let Some(contact) = test(&self.solids[index]) {
                first = Some(earlier_contact(first, contact, motion));
            }
            first.map_or(1.0, |contact| contact.fraction)
        });
        first
    }

    /// Visits the solids that may overlap `region`.
    fn query(&self, region: Aabb, mut visit: impl FnMut(&Solid)) {
        self.tree.sweep(region.center(), region.size() / 2.0, Vec3::ZERO, |index| {
            visit(&self.solids[index]);
            1.0
        });
    }
}

pub struct Solids {
    obstacles: SolidTree,
    /// Hazards have their own tree because they are few and are queried on every tick.
    hazards: SolidTree,
    bounds: Aabb,
    closed: Option<ClosedSolids>,
}

impl Solids {
    pub fn new(mut solids: Vec<Solid>) -> Self {
        let bounds = solids.iter().fold(Aabb::EMPTY, |all, solid| all.union(solid.bounds()));
        let hazards = solids.iter().filter(|solid| solid.contents.intersects(Contents::HAZARD));
        let hazards = SolidTree::new(hazards.cloned().collect());
        solids.retain(|solid| !Contents::HAZARD.contains(solid.contents));
        Self { obstacles: SolidTree::new(solids), hazards, bounds, closed: None }
    }

    /// Gives the closed meshes an inside, unless they are rooms. One that holds any of `places` is a room.
    pub fn with_closed_solids(self, places: Vec<Vec3>) -> Self {
        let triangles = self.obstacles.solids.iter().filter_map(Solid::front_corners);
        Self { closed: Some(ClosedSolids::new(triangles, self.bounds, places)), ..self }
    }

    /// Visits the solids that may act on a hull whose center is over an area. Each comes with the part of the
    /// body that it acts on, and whether it does so as a hazard.
    fn visit_over(&self, hull: &Hull, [min, max]: [Vec2; 2], mut visit: impl FnMut(&Solid, BodyBox, bool)) {
        let region = Aabb { min: min.extend(self.bounds.min.z), max: max.extend(self.bounds.max.z) };
        let region = region.expanded(hull.half_size + 2.0 * hull.skin);
        let body = BodyBox { half_size: hull.half_size, center_height: hull.half_size.z };
        self.obstacles.query(region, |solid| {
            if solid.stops(hull) {
                visit(solid, body, false);
            }
        });
        self.hazards.query(region, |solid| {
            if !hull.braves.contains(solid.contents & Contents::HAZARD) {
                visit(solid, hull.hazard_box(solid.contents), true);
            }
        });
    }
}

fn hull_bounds(hull: &Hull, feet: Vec3) -> Aabb {
    Aabb::from_points([hull.center(feet)]).expanded(hull.half_size + 2.0 * hull.skin)
}

impl Collision for Solids {
    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn faces(&self, visit: FaceVisitor) {
        let plain = self.obstacles.solids.iter().filter(|solid| !solid.contents.intersects(Contents::HAZARD));
        for solid in plain.chain(&self.hazards.solids) {
            solid.faces(visit);
        }
    }

    fn fingerprint(&self) -> u64 {
        let solids = self.obstacles.solids.iter().chain(&self.hazards.solids);
        let physical = solids.filter(|solid| solid.contents != Contents::OPAQUE);
        // A sum, so that an exporter may write the same parts in another order.
        physical.map(Solid::fingerprint).fold(0, u64::wrapping_add)
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let center = hull.center(feet);
        self.obstacles.sweep(center, hull.half_size, motion, |solid| {
            if solid.stops(hull) { solid.sweep(center, hull.half_size, motion, hull.skin) } else { None }
        })
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        let mut fits = true;
        self.obstacles.query(hull_bounds(hull, feet), |solid| {
            fits =
                fits && !(solid.stops(hull) && solid.overlaps(hull.center(feet), hull.half_size, hull.skin));
        });
        fits
    }

    fn is_inside_solid(&self, point: Vec3) -> bool {
        self.closed.as_ref().is_some_and(|closed| closed.contains(point))
    }

    fn hazards(&self, hull: &Hull, feet: Vec3) -> Contents {
        let mut found = Contents::empty();
        self.hazards.query(hull_bounds(hull, feet), |solid| {
            let body = hull.hazard_box(solid.contents);
            if solid.overlaps(offset_up(feet, body.center_height), body.half_size, hull.skin) {
                found |= solid.contents & (Contents::HAZARD - hull.braves);
            }
        });
        found
    }

    fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        self.obstacles.sweep(from, Vec3::ZERO, to - from, |solid| solid.raycast(from, to - from))
    }

    fn is_occluded(&self, from: Vec3, to: Vec3) -> bool {
        let mut is_hit = false;
        self.obstacles.tree.sweep(from, Vec3::ZERO, to - from, |index| {
            is_hit = self.obstacles.solids[index].raycast(from, to - from).is_some();
            if is_hit { -1.0 } else { 1.0 }
        });
        is_hit
    }

    fn are_occluded(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        let SolidTree { solids, tree } = &self.obstacles;
        let cast_packet = |ends: &[Vec3]| {
            let motions: Vec<_> = ends.iter().map(|to| to - from).collect();
            tree.raycast_packet(from, &motions, |index| solids[index].ray_test(from))
        };
        ends.chunks(MAX_PACKET_RAYS).flat_map(cast_packet).collect()
    }

    fn solids_near(&self, hull: &Hull, area: [Vec2; 2], visit: &mut dyn FnMut(NearSolid)) {
        let mut planes = Vec::new();
        self.visit_over(hull, area, |solid, body, is_hazard| {
            planes.clear();
            solid.all_planes(|plane| {
                if !matches!(&solid.shape, SolidShape::Triangle(triangle) if triangle.is_redundant(plane)) {
                    planes.push(plane);
                }
                true
            });
            let triangle_normal = match &solid.shape {
                SolidShape::Triangle(triangle) => Some(triangle.normal),
                SolidShape::Brush(..) => None,
            };
            visit(NearSolid { planes: &planes, bounds: solid.bounds(), triangle_normal, body, is_hazard });
        });
    }

    fn rasterize(&self, hull: &Hull, spans: &mut Spans) {
        let first = spans.position(0, 0);
        let last = spans.position(spans.size - 1, spans.size - 1);
        self.visit_over(hull, [first, last], |solid, body, is_hazard| {
            spans.add_solid(solid, solid.bounds(), body, is_hazard);
        });
    }
}
