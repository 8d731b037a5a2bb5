//! A level that comes with its walls already grown by one box, as Quake's do.

use super::collision::{Collision, Contents, Hull, earlier};
use super::faces::Faces;
use super::solids::{Solid, Solids};
use super::strata::Strata;
use crate::geometry::{Aabb, Contact, Vec3};

/// A body of at least this share of the box's width goes by the grown walls.
const LEAST_SHARE: f64 = 0.9;

pub struct Hulled {
    /// Where the feet of that box cannot be. Only this has the level's clip brushes.
    grown: Solids,
    half: Vec3,
    /// All else. Its walls are [`Contents::TANGIBLE`], and stop only what is narrower than the box.
    exact: Solids,
}

impl Hulled {
    pub fn new(grown: Vec<Solid>, half: Vec3, exact: Solids) -> Self {
        Self { grown: Solids::new(grown), half, exact }
    }

    /// The hull to try against the exact level; and what is left of it to try against the grown one.
    /// That is never less than a speck, which would slip through the seams.
    fn split(&self, hull: &Hull) -> (Hull, Option<Hull>) {
        if hull.half.x < LEAST_SHARE * self.half.x {
            return (Hull { stopped_by: hull.stopped_by | Contents::TANGIBLE, ..*hull }, None);
        }
        (*hull, Some(Hull { half: (hull.half - self.half).max(Vec3::ZERO) + 2.0 * hull.skin, ..*hull }))
    }
}

impl Collision for Hulled {
    fn bounds(&self) -> Aabb {
        self.exact.bounds()
    }

    fn fingerprint(&self) -> u64 {
        self.grown.fingerprint() ^ self.exact.fingerprint()
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let (whole, rest) = self.split(hull);
        let first = self.exact.sweep(&whole, feet, motion);
        rest.and_then(|rest| self.grown.sweep(&rest, feet, motion))
            .map(|contact| earlier(first, contact, motion))
            .or(first)
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        let (whole, rest) = self.split(hull);
        rest.is_none_or(|rest| self.grown.fits(&rest, feet)) && self.exact.fits(&whole, feet)
    }

    fn hazards(&self, hull: &Hull, feet: Vec3) -> Contents {
        self.exact.hazards(hull, feet)
    }

    fn ray(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        self.exact.ray(from, to)
    }

    fn hides(&self, from: Vec3, to: Vec3) -> bool {
        self.exact.hides(from, to)
    }

    fn hides_each(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        self.exact.hides_each(from, ends)
    }

    fn strata(&self, hull: &Hull, strata: &mut Strata) {
        let (whole, rest) = self.split(hull);
        self.exact.strata(&whole, strata);
        rest.inspect(|rest| self.grown.strata(rest, strata));
    }

    fn faces(&self, visit: Faces) {
        self.exact.faces(visit);
    }
}
