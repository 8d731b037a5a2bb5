//! All that is solid now: the level as it was built, and the obstructions on it.

use super::collision::{Collision, Contents, Hull, earlier};
use super::obstructions::Obstructions;
use super::solids::RAY_SKIN;
use crate::geometry::{Aabb, Contact, Convex, Vec3};

/// Its methods answer as those of [`Collision`] do.
pub struct Space {
    pub fixed: Box<dyn Collision>,
    pub obstructions: Obstructions,
}

impl Space {
    pub fn new(fixed: impl Collision + 'static) -> Self {
        Self { fixed: Box::new(fixed), obstructions: Obstructions::default() }
    }

    pub fn bounds(&self) -> Aabb {
        self.fixed.bounds()
    }

    pub fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let first = self.fixed.sweep(hull, feet, motion);
        if self.obstructions.is_empty() {
            return first;
        }
        self.bumps(hull, feet, motion).fold(first, |first, contact| Some(earlier(first, contact, motion)))
    }

    /// Where a moving hull meets obstructions. One keeps bodies out, but does not keep in a body
    /// that it was put on top of.
    pub fn bumps(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> impl Iterator<Item = Contact> {
        let near = self.obstructions.near(feet.truncate(), (feet + motion).truncate(), hull.half.x);
        near.into_iter()
            .filter(move |obstruction| obstruction.stops(hull) && !obstruction.holds(hull, feet))
            .filter_map(move |obstruction| obstruction.sweep(hull.centre(feet), hull.half, motion, hull.skin))
    }

    pub fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        self.fixed.fits(hull, feet) && self.obstructions.holding(hull, feet).is_none()
    }

    pub fn hazards(&self, hull: &Hull, feet: Vec3) -> Contents {
        self.fixed.hazards(hull, feet)
    }

    pub fn ray(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        self.screens(from, to)
            .fold(self.fixed.ray(from, to), |first, hit| Some(earlier(first, hit, to - from)))
    }

    pub fn hides(&self, from: Vec3, to: Vec3) -> bool {
        self.fixed.hides(from, to)
            || (!self.obstructions.is_empty() && self.screens(from, to).next().is_some())
    }

    pub fn hides_each(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        let mut hidden = self.fixed.hides_each(from, ends);
        if !self.obstructions.is_empty() {
            for (is_hidden, &to) in hidden.iter_mut().zip(ends) {
                *is_hidden = *is_hidden || self.screens(from, to).next().is_some();
            }
        }
        hidden
    }

    fn screens(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = Contact> {
        let near = self.obstructions.near(from.truncate(), to.truncate(), RAY_SKIN).into_iter();
        near.filter(|obstruction| obstruction.blocks_sight).filter_map(move |obstruction| {
            obstruction.sweep(from, Vec3::splat(2.0 * RAY_SKIN), to - from, RAY_SKIN)
        })
    }
}
