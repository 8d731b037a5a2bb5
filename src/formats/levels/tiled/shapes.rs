//! The outlines of objects, and the cells that they cover.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DAffine2;

use super::document::Object;
use crate::formats::error::ParseError;
use crate::formats::limits::Budget;
use crate::geometry::{BitGrid, CellGrid, GridTraversal, Polygon, Vec2, is_valid_position};

const ELLIPSE_CORNERS: u32 = 32;
const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
/// In tiles.
const ALIGNMENT_TOLERANCE: f64 = 1e-6;

#[derive(Clone)]
pub struct Shape2D {
    pub corners: Vec<Vec2>,
    /// False for a polyline, which is a fence.
    pub is_closed: bool,
}

impl Shape2D {
    pub fn unit_square() -> Self {
        Self { corners: SQUARE.into(), is_closed: true }
    }

    /// The outline of an object that is no tile, in pixels, on a grid that `projection` may skew.
    /// Tiled rotates an object after that.
    pub fn from_object(object: &Object, projection: DAffine2) -> Self {
        let origin = projection.transform_point2(Vec2::new(object.x, object.y));
        let pose = DAffine2::from_angle_translation(object.rotation.to_radians(), origin)
            * DAffine2::from_mat2(projection.matrix2);
        let size = Vec2::new(object.width, object.height);
        if let Some(points) = object.polygon.as_ref().or(object.polyline.as_ref()) {
            let corners = points.iter().map(|point| Vec2::new(point.x, point.y)).collect();
            Self { corners, is_closed: object.polygon.is_some() }.transformed(pose)
        } else if object.capsule {
            Self::capsule(size).transformed(pose)
        } else {
            let shape = if object.ellipse { Self::circle() } else { Self::unit_square() };
            shape.transformed(pose * DAffine2::from_scale(size))
        }
    }

    /// The circle in the unit square.
    fn circle() -> Self {
        let corner = |step| Vec2::from_angle(TAU * f64::from(step) / f64::from(ELLIPSE_CORNERS)) / 2.0 + 0.5;
        Self { corners: (0..ELLIPSE_CORNERS).map(corner).collect(), is_closed: true }
    }

    /// A rectangle from the origin, whose shorter sides are half circles.
    fn capsule(size: Vec2) -> Self {
        let radius = size.abs().min_element() / 2.0;
        let reach = size.abs() / 2.0 - radius;
        let steps = ELLIPSE_CORNERS / 4;
        let mut corners = Vec::new();
        for quadrant in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let center = size / 2.0 + quadrant.rotate(Vec2::ONE) * reach;
            for step in 0..=steps {
                let direction =
                    quadrant.rotate(Vec2::from_angle(FRAC_PI_2 * f64::from(step) / f64::from(steps)));
                corners.push(center + radius * direction);
            }
        }
        corners.dedup();
        Self { corners, is_closed: true }
    }

    pub fn transformed(&self, by: DAffine2) -> Self {
        Self { corners: self.corners.iter().map(|&corner| by.transform_point2(corner)).collect(), ..*self }
    }

    pub fn is_usable(&self) -> bool {
        !self.corners.is_empty() && self.corners.iter().all(|corner| is_valid_position(corner.extend(0.0)))
    }

    pub fn bounds(&self) -> [Vec2; 2] {
        self.corners.iter().fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], &corner| {
            [min.min(corner), max.max(corner)]
        })
    }

    /// Whether the shape, measured in tiles, is a rectangle of whole tiles.
    pub fn fills_tiles(&self) -> bool {
        let is_axial = |side: &[Vec2]| (side[0] - side[1]).abs().min_element() < ALIGNMENT_TOLERANCE;
        self.is_closed
            && self.corners.len() == 4
            && self.corners.iter().all(|corner| corner.abs_diff_eq(corner.round(), ALIGNMENT_TOLERANCE))
            && self.corners.windows(2).all(is_axial)
    }

    /// Clears the cells whose centers the shape holds. A shape thin enough to be missed clears all that it touches.
    pub fn cut_from(&self, floor: &mut BitGrid, cells: &CellGrid, budget: &Budget) -> Result<(), ParseError> {
        let mut outline: Vec<_> = self.corners.iter().map(|&corner| cells.to_grid(corner)).collect();
        if self.is_closed {
            outline.extend(outline.first().copied());
        }
        let area: f64 = outline.windows(2).map(|side| side[0].perp_dot(side[1]) / 2.0).sum();
        let length: f64 = outline.windows(2).map(|side| side[0].distance(side[1])).sum();
        let [min, max] = self.bounds();
        let size = ((max - min) / cells.cell_size + 1.0).min(cells.size.as_dvec2());
        budget.spend((size.y * (size.x + outline.len() as f64) + length) as u64 + outline.len() as u64)?;
        if self.is_closed {
            floor.set_all(Polygon::new_unchecked(self.corners.clone()).cells(cells), false);
        }
        let is_thin = length > 0.0 && 2.0 * area.abs() < length && !self.fills_tiles();
        if !self.is_closed || is_thin {
            let touched = outline.windows(2).flat_map(|side| GridTraversal::new(side[0], side[1]));
            for (cell, _) in touched.filter(|&(cell, _)| cells.contains(cell)) {
                floor.set(cell, false);
            }
        }
        Ok(())
    }
}
