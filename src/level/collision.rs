//! The queries that every kind of level answers.

use std::hash::Hasher;

use super::contents::Contents;
use super::faces::FaceVisitor;
use super::hull::{BodyBox, Hull};
use super::spans::Spans;
use super::tile_map::TileMap;
use crate::geometry::{Aabb, Contact, Plane, Vec2, Vec3};

/// A convex solid, as it acts on one hull.
pub struct NearSolid<'a> {
    pub planes: &'a [Plane],
    pub bounds: Aabb,
    /// The normal, if the solid is a triangle.
    pub triangle_normal: Option<Vec3>,
    /// The part of the body that the solid acts on.
    pub body: BodyBox,
    pub is_hazard: bool,
}

/// A level's static geometry: solids, a clip hull, flat tiles or terrain.
pub trait Collision: Send + Sync {
    fn bounds(&self) -> Aabb;

    /// A hash of all that stops or harms a body.
    fn fingerprint(&self) -> u64;

    /// The first thing that a hull meets when it moves by `motion`.
    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact>;

    /// Whether a hull overlaps nothing that stops it.
    fn fits(&self, hull: &Hull, feet: Vec3) -> bool;

    /// Whether a point is strictly inside a closed solid of triangles. A hull that touches none of the
    /// triangles [`Self::fits`] there, though no body could have got in.
    fn is_inside_solid(&self, _point: Vec3) -> bool {
        false
    }

    /// The hazards that act on a hull.
    fn hazards(&self, _hull: &Hull, _feet: Vec3) -> Contents {
        Contents::empty()
    }

    /// The first opaque thing on a segment.
    fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact>;

    /// Whether [`Self::raycast`] would hit anything. Can be faster, because any hit will do.
    fn is_occluded(&self, from: Vec3, to: Vec3) -> bool {
        self.raycast(from, to).is_some()
    }

    /// [`Self::is_occluded`] for many ends at once.
    fn are_occluded(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        ends.iter().map(|&to| self.is_occluded(from, to)).collect()
    }

    /// Adds to each column of `spans` the heights at which the hull's feet cannot, or should not, be.
    fn rasterize(&self, hull: &Hull, spans: &mut Spans);

    /// Visits the solids that may act on a hull whose center is over an area. A tile map has none.
    fn solids_near(&self, _hull: &Hull, _area: [Vec2; 2], _visit: &mut dyn FnMut(NearSolid)) {}

    /// Visits every face, for drawing.
    fn faces(&self, visit: FaceVisitor);

    /// The level as a single layer of tiles, if it has no floor above another.
    fn tile_map(&self) -> Option<&dyn TileMap> {
        None
    }
}

/// FNV, which gives the same result in every build, as a fingerprint in a saved file must.
pub fn hash_bytes(bytes: impl Iterator<Item = u8>) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    for byte in bytes {
        hasher.write_u8(byte);
    }
    hasher.finish()
}
