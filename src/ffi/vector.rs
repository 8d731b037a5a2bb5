//! Positions as C has them.

use crate::app::commands::checks::Point;

/// A position at the feet, a velocity or a direction, in the level's own axes and units.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct waypost_vec {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<Point> for waypost_vec {
    fn from([x, y, z]: Point) -> Self {
        Self { x, y, z }
    }
}

impl From<waypost_vec> for Point {
    fn from(waypost_vec { x, y, z }: waypost_vec) -> Self {
        [x, y, z]
    }
}
