//! A level that comes with a clip hull, as Quake's do: its walls, already expanded by one standard box.

use super::collision::{Collision, NearSolid};
use super::contents::Contents;
use super::faces::FaceVisitor;
use super::hull::Hull;
use super::solids::{Solid, Solids};
use super::spans::Spans;
use crate::geometry::{Aabb, Contact, Vec2, Vec3, earliest_contact};

/// A body of at least this fraction of the standard box's width collides with the clip hull.
const MIN_WIDTH_FRACTION: f64 = 0.9;

pub struct ClipHull {
    /// Where the standard box's feet cannot be. Only these solids include the level's clip brushes.
    expanded: Solids,
    /// Half the size of the standard box.
    half: Vec3,
    /// The level at its true size. Its walls are [`Contents::TANGIBLE`], and stop only narrower bodies.
    exact: Solids,
}

impl ClipHull {
    pub fn new(expanded: Vec<Solid>, half: Vec3, exact: Solids) -> Self {
        Self { expanded: Solids::new(expanded), half, exact }
    }

    /// Returns the hull to test against `exact` and, for a wide body, the hull less the standard box to test
    /// against `expanded`. The second never shrinks to a point, which would slip through the seams.
    fn split(&self, hull: &Hull) -> (Hull, Option<Hull>) {
        if hull.half_size.x < MIN_WIDTH_FRACTION * self.half.x {
            return (Hull { stopped_by: hull.stopped_by | Contents::TANGIBLE, ..*hull }, None);
        }
        let half_size = (hull.half_size - self.half).max(Vec3::ZERO) + 2.0 * hull.skin;
        (*hull, Some(Hull { half_size, ..*hull }))
    }
}

impl Collision for ClipHull {
    fn bounds(&self) -> Aabb {
        self.exact.bounds()
    }

    fn fingerprint(&self) -> u64 {
        self.expanded.fingerprint() ^ self.exact.fingerprint()
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let (whole, rest) = self.split(hull);
        let exact = self.exact.sweep(&whole, feet, motion);
        let expanded = rest.and_then(|rest| self.expanded.sweep(&rest, feet, motion));
        earliest_contact(exact.into_iter().chain(expanded), motion)
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        let (whole, rest) = self.split(hull);
        rest.is_none_or(|rest| self.expanded.fits(&rest, feet)) && self.exact.fits(&whole, feet)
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
        if let (_, Some(rest)) = self.split(hull) {
            self.expanded.solids_near(&rest, area, visit);
        }
    }

    fn rasterize(&self, hull: &Hull, spans: &mut Spans) {
        let (whole, rest) = self.split(hull);
        self.exact.rasterize(&whole, spans);
        if let Some(rest) = rest {
            self.expanded.rasterize(&rest, spans);
        }
    }

    fn faces(&self, visit: FaceVisitor) {
        self.exact.faces(visit);
    }
}
