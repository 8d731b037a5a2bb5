//! Types and helpers for drawing a level's faces.

use glam::IVec2;

use super::contents::Contents;
use crate::geometry::{Vec2, Vec3};

/// A callback that takes a convex polygon and the contents of the solid that it belongs to.
pub type FaceVisitor<'a> = &'a mut dyn FnMut(&[Vec3], Contents);

/// A triangle that the level's own game draws. Its corners go anticlockwise, and its back is never seen.
pub type RenderTriangle = ([glam::Vec3; 3], Contents);

/// The corners of a horizontal rectangle at height `z`.
pub fn horizontal_quad(low: Vec2, high: Vec2, z: f64) -> [Vec3; 4] {
    [low, low.with_x(high.x), high, low.with_y(high.y)].map(|corner| corner.extend(z))
}

/// Joins cells that follow each other along a row and have the same value. Returns each run's first
/// and last cell, and its value.
pub fn merge_runs<T: PartialEq>(cells: impl Iterator<Item = (IVec2, T)>) -> Vec<([IVec2; 2], T)> {
    let mut runs: Vec<([IVec2; 2], T)> = Vec::new();
    for (at, value) in cells {
        match runs.last_mut() {
            Some(([_, last], known)) if *last + IVec2::X == at && *known == value => *last = at,
            _ => runs.push(([at, at], value)),
        }
    }
    runs
}
