//! A level that comes with clip hulls, as Quake's and GoldSrc's do: its walls, already expanded by a standard box.

use super::collision::{Collision, NearSolid};
use super::contents::Contents;
use super::faces::FaceVisitor;
use super::hull::Hull;
use super::solids::Solids;
use super::spans::Spans;
use crate::geometry::{Aabb, Contact, Vec2, Vec3, earliest_contact};

/// A body of at least this fraction of the standard box's width collides with the clip hull.
const MIN_WIDTH_FRACTION: f64 = 0.9;

/// The level's walls, expanded by one standard box.
pub struct Expanded {
    /// Where the box's feet cannot be. Only these solids include the level's clip brushes.
    pub solids: Solids,
    pub half_size: Vec3,
}

pub struct ClipHull {
    /// Never empty. The tallest box comes first.
    expanded: Vec<Expanded>,
    /// The level at its true size. Its walls are [`Contents::TANGIBLE`], and stop only narrower bodies.
    exact: Solids,
}

impl ClipHull {
    pub fn new(expanded: Vec<Expanded>, exact: Solids) -> Self {
        Self { expanded, exact }
    }

    /// Returns the hull to test against `exact`. For a wide body, also returns the walls of the tallest standard box
    /// that it holds, and the hull less that box. This never shrinks to a point, which would slip through the seams.
    fn split(&self, hull: &Hull) -> (Hull, Option<(&Solids, Hull)>) {
        let held = self.expanded.iter().find(|it| it.half_size.z <= hull.half_size.z + hull.skin);
        let standard = held.unwrap_or(&self.expanded[self.expanded.len() - 1]);
        if hull.half_size.x < MIN_WIDTH_FRACTION * standard.half_size.x {
            return (Hull { stopped_by: hull.stopped_by | Contents::TANGIBLE, ..*hull }, None);
        }
        let half_size = (hull.half_size - standard.half_size).max(Vec3::ZERO) + 2.0 * hull.skin;
        (*hull, Some((&standard.solids, Hull { half_size, ..*hull })))
    }
}

impl Collision for ClipHull {
    fn bounds(&self) -> Aabb {
        self.exact.bounds()
    }

    fn fingerprint(&self) -> u64 {
        self.expanded.iter().fold(self.exact.fingerprint(), |hash, it| hash ^ it.solids.fingerprint())
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let (whole, rest) = self.split(hull);
        let exact = self.exact.sweep(&whole, feet, motion);
        let expanded = rest.and_then(|(walls, rest)| walls.sweep(&rest, feet, motion));
        earliest_contact(exact.into_iter().chain(expanded), motion)
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        let (whole, rest) = self.split(hull);
        rest.is_none_or(|(walls, rest)| walls.fits(&rest, feet)) && self.exact.fits(&whole, feet)
    }

    fn hazards(&self, hull: &Hull, feet: Vec3) -> Contents {
        self.exact.hazards(hull, feet)
    }

    fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        self.exact.raycast(from, to)
    }

    fn is_occluded(&self, from: Vec3, to: Vec3) -> bool {
        self.exact.is_occluded(from, to)
    }

    fn are_occluded(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        self.exact.are_occluded(from, ends)
    }

    /// A wide body gets the true walls too. They are within the expanded ones, but only they overlap each
    /// other once they are grown, as pieces of floor must if they are to keep a margin from their edges.
    fn solids_near(&self, hull: &Hull, area: [Vec2; 2], visit: &mut dyn FnMut(NearSolid)) {
        self.exact.solids_near(
            &Hull { stopped_by: hull.stopped_by | Contents::TANGIBLE, ..*hull },
            area,
            visit,
        );
        if let (_, Some((walls, rest))) = self.split(hull) {
            walls.solids_near(&rest, area, visit);
        }
    }

    fn rasterize(&self, hull: &Hull, spans: &mut Spans) {
        let (whole, rest) = self.split(hull);
        self.exact.rasterize(&whole, spans);
        if let Some((walls, rest)) = rest {
            walls.rasterize(&rest, spans);
        }
    }

    fn faces(&self, visit: FaceVisitor) {
        self.exact.faces(visit);
    }
}
