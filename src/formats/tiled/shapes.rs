//! The outlines of objects and tiles, and the cells that they cover.

use std::f64::consts::TAU;

use glam::{DAffine2, DMat2};

use super::document::{FLIPS, Object, Tile, Tileset};
use crate::formats::Flaw;
use crate::formats::limits::Budget;
use crate::geometry::{Bits, CellWalk, Cells, Polygon, Vec2, is_usable};

const ELLIPSE_CORNERS: u32 = 32;
const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

#[derive(Clone)]
pub struct Shape {
    pub corners: Vec<Vec2>,
    /// False for a polyline, which is a fence.
    pub is_closed: bool,
}

impl Shape {
    /// The square from 0 to 1.
    pub fn unit() -> Self {
        Self { corners: SQUARE.into(), is_closed: true }
    }

    /// In pixels. `tileset` is that of its tile, if it is one.
    pub fn of(object: &Object, tileset: Option<&Tileset>) -> Self {
        if let Some(points) = object.polygon.as_ref().or(object.polyline.as_ref()) {
            let own = Self {
                corners: points.iter().map(|&point| point.into()).collect(),
                is_closed: object.polygon.is_some(),
            };
            return own.moved(pose(object));
        }
        let round = (0..ELLIPSE_CORNERS)
            .map(|step| Vec2::from_angle(TAU * f64::from(step) / f64::from(ELLIPSE_CORNERS)) / 2.0 + 0.5);
        let own =
            if object.ellipse { Self { corners: round.collect(), is_closed: true } } else { Self::unit() };
        own.moved(frame(object, tileset))
    }

    pub fn moved(&self, by: DAffine2) -> Self {
        Self { corners: self.corners.iter().map(|&corner| by.transform_point2(corner)).collect(), ..*self }
    }

    pub fn is_usable(&self) -> bool {
        !self.corners.is_empty() && self.corners.iter().all(|corner| is_usable(corner.extend(0.0)))
    }

    pub fn bounds(&self) -> [Vec2; 2] {
        self.corners.iter().fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[low, high], &corner| {
            [low.min(corner), high.max(corner)]
        })
    }

    /// Whether it is a rectangle of whole tiles, in a space whose unit is one.
    pub fn fills_tiles(&self) -> bool {
        let is_upright = |side: &[Vec2]| (side[0] - side[1]).abs().min_element() < 1e-6;
        self.is_closed
            && self.corners.len() == 4
            && self.corners.iter().all(|corner| corner.abs_diff_eq(corner.round(), 1e-6))
            && self.corners.windows(2).all(is_upright)
    }

    /// Takes out the cells whose middles it holds; and those that it touches, if it is thin enough to be missed.
    pub fn cut_from(&self, floor: &mut Bits, cells: &Cells, budget: &Budget) -> Result<(), Flaw> {
        let ring = self.corners.iter().chain(self.corners.first().filter(|_| self.is_closed));
        let ring: Vec<_> = ring.map(|&corner| cells.locate(corner)).collect();
        let (area, length) = ring.windows(2).fold((0.0, 0.0), |(area, length), side| {
            (area + side[0].perp_dot(side[1]) / 2.0, length + side[0].distance(side[1]))
        });
        let span = ((self.bounds()[1] - self.bounds()[0]) / cells.side + 1.0).min(cells.size.as_dvec2());
        budget.spend((span.y * (span.x + ring.len() as f64) + length) as u64 + ring.len() as u64)?;
        if self.is_closed {
            Polygon::as_drawn(self.corners.clone()).cells(cells).for_each(|cell| floor.set(cell, false));
        }
        if !self.is_closed || length > 0.0 && 2.0 * area.abs() < length && !self.fills_tiles() {
            let touched = ring.windows(2).flat_map(|side| CellWalk::new(side[0], side[1]));
            touched.filter(|&(cell, _)| cells.holds(cell)).for_each(|(cell, _)| floor.set(cell, false));
        }
        Ok(())
    }
}

fn pose(object: &Object) -> DAffine2 {
    DAffine2::from_angle_translation(object.rotation.to_radians(), Vec2::new(object.x, object.y))
}

/// From the square of 0 to 1 to an object's rectangle. A tile hangs from its bottom left, unless its set says otherwise.
pub fn frame(object: &Object, tileset: Option<&Tileset>) -> DAffine2 {
    let anchor = match (object.gid, tileset.map_or("", |tileset| &tileset.objectalignment)) {
        (None, _) => Vec2::ZERO,
        (_, "" | "unspecified") => Vec2::Y,
        (_, name) => {
            let share = |low: &str, high: &str| {
                if name.contains(low) {
                    0.0
                } else if name.contains(high) {
                    1.0
                } else {
                    0.5
                }
            };
            Vec2::new(share("left", "right"), share("top", "bottom"))
        }
    };
    pose(object)
        * DAffine2::from_scale(Vec2::new(object.width, object.height))
        * DAffine2::from_translation(-anchor)
}

/// In pixels.
pub fn size_of(tileset: &Tileset, tile: &Tile) -> Vec2 {
    Vec2::new(tile.imagewidth.unwrap_or(tileset.tilewidth), tile.imageheight.unwrap_or(tileset.tileheight))
        .max(Vec2::ONE)
}

/// Turns the square of 0 to 1 over, as a tile's number asks.
pub fn flips(gid: u32) -> DAffine2 {
    let [across, down, diagonal] = FLIPS.map(|bit| gid & bit != 0);
    let mirror = DMat2::from_diagonal(Vec2::from(
        [across, down].map(|is_flipped| if is_flipped { -1.0 } else { 1.0 }),
    ));
    let linear = if diagonal { mirror * DMat2::from_cols(Vec2::Y, Vec2::X) } else { mirror };
    DAffine2::from_mat2_translation(linear, Vec2::splat(0.5) - linear * Vec2::splat(0.5))
}
