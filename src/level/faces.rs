//! What a level looks like.

use glam::IVec2;

use super::Level;
use super::collision::Contents;
use crate::geometry::{Vec2, Vec3};

/// Takes a convex polygon, and what it is a face of.
pub type Faces<'a> = &'a mut dyn FnMut(&[Vec3], Contents);

/// A triangle that the level's own game draws. Its corners go anticlockwise, and its back is never seen.
pub type Scenery = ([glam::Vec3; 3], Contents);

impl Level {
    /// All that stays where it is. A level's scenery stands in for its walls.
    pub fn faces(&self, visit: Faces) {
        self.scenery
            .iter()
            .for_each(|&(corners, contents)| visit(&corners.map(|corner| corner.as_dvec3()), contents));
        self.collision.fixed.faces(&mut |polygon, contents| {
            let is_drawn =
                self.scenery.is_empty() || contents.intersects(Contents::HAZARD | Contents::LADDER);
            if is_drawn && !contents.intersects(Contents::MOVER | Contents::LIFT) {
                visit(polygon, contents);
            }
        });
    }
}

/// A level rectangle.
pub fn slab(low: Vec2, high: Vec2, z: f64) -> [Vec3; 4] {
    [low, low.with_x(high.x), high, low.with_y(high.y)].map(|corner| corner.extend(z))
}

/// Joins cells that follow each other along a row and have the same value. Gives each run's first and last.
pub fn runs<T: PartialEq>(cells: impl Iterator<Item = (IVec2, T)>) -> Vec<([IVec2; 2], T)> {
    let mut runs: Vec<([IVec2; 2], T)> = Vec::new();
    for (at, value) in cells {
        match runs.last_mut() {
            Some(([_, last], known)) if *last + IVec2::X == at && *known == value => *last = at,
            _ => runs.push(([at, at], value)),
        }
    }
    runs
}
