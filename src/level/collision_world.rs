//! Everything that is solid now: the level's static geometry and the obstructions on it.

use std::sync::Arc;

use super::collision::Collision;
use super::hull::Hull;
use super::obstructions::Obstructions;
use super::solids::RAY_SKIN;
use crate::geometry::{Aabb, Contact, Convex, Vec3, earliest_contact};

/// Answers the queries of [`Collision`], with the obstructions included.
pub struct CollisionWorld {
    pub geometry: Arc<dyn Collision>,
    pub obstructions: Obstructions,
}

impl CollisionWorld {
    pub fn bounds(&self) -> Aabb {
        self.geometry.bounds()
    }

    pub fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let first = self.geometry.sweep(hull, feet, motion);
        if self.obstructions.is_empty() {
            return first;
        }
        earliest_contact(first.into_iter().chain(self.obstruction_contacts(hull, feet, motion)), motion)
    }

    /// Where a moving hull meets obstructions. An obstruction keeps bodies out, but does not trap a
    /// body that it was put on top of.
    pub fn obstruction_contacts(
        &self,
        hull: &Hull,
        feet: Vec3,
        motion: Vec3,
    ) -> impl Iterator<Item = Contact> {
        let near = self.obstructions.near(feet.truncate(), (feet + motion).truncate(), hull.half_size.x);
        near.into_iter()
            .filter(move |obstruction| obstruction.stops(hull) && !obstruction.blocks_at(hull, feet))
            .filter_map(move |obstruction| {
                obstruction.sweep(hull.center(feet), hull.half_size, motion, hull.skin)
            })
    }

    pub fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        self.geometry.fits(hull, feet) && self.obstructions.blocking_at(hull, feet).is_none()
    }

    pub fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        let first = self.geometry.raycast(from, to);
        earliest_contact(first.into_iter().chain(self.ray_hits(from, to)), to - from)
    }

    pub fn is_occluded(&self, from: Vec3, to: Vec3) -> bool {
        self.geometry.is_occluded(from, to)
            || (!self.obstructions.is_empty() && self.ray_hits(from, to).next().is_some())
    }

    pub fn are_occluded(&self, from: Vec3, ends: &[Vec3]) -> Vec<bool> {
        let mut occluded = self.geometry.are_occluded(from, ends);
        if !self.obstructions.is_empty() {
            for (is_occluded, &to) in occluded.iter_mut().zip(ends) {
                *is_occluded = *is_occluded || self.ray_hits(from, to).next().is_some();
            }
        }
        occluded
    }

    /// Where a segment hits the obstructions that block sight.
    fn ray_hits(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = Contact> {
        let near = self.obstructions.near(from.truncate(), to.truncate(), RAY_SKIN).into_iter();
        near.filter(|obstruction| obstruction.blocks_sight).filter_map(move |obstruction| {
            obstruction.sweep(from, Vec3::splat(2.0 * RAY_SKIN), to - from, RAY_SKIN)
        })
    }
}
