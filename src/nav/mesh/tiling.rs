//! How the level is divided into tiles, and the integer lattice on which each tile's outlines lie.
//!
//! Polygons are joined and cut in integers, which is exact. A tile's edges are on the lattice, so
//! neighbouring tiles agree on them to the bit.

use glam::IVec2;
use i_overlay::i_float::int::point::IntPoint;

use crate::body::Physics;
use crate::geometry::{Vec2, cells_in_rect};

/// Lattice units to a body's width. The body's skin is four units.
pub const UNITS_PER_WIDTH: i32 = 2048;
/// Lattice units to the side of a tile, which is 32 body widths. A power of two, so that it halves exactly.
pub const TILE_UNITS: i32 = 32 * UNITS_PER_WIDTH;
/// In body widths, how far outside the level's bounds the first tile starts. A body can stand with its center
/// beyond them, and an odd number keeps the tiles' edges off the round coordinates that people type.
const BORDER: f64 = 1.137;

pub type Point = IntPoint<i32>;
/// A closed outline, with the floor on its left.
pub type Contour = Vec<Point>;
/// An outer contour, and then its holes.
pub type Shape = Vec<Contour>;
/// The min and max corners of a rectangle on the lattice.
pub type Rect = [IVec2; 2];

pub const WHOLE_TILE: Rect = [IVec2::ZERO, IVec2::splat(TILE_UNITS)];

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    origin: Vec2,
    /// The length of one lattice unit.
    pub unit: f64,
    /// Columns and rows of tiles.
    pub size: IVec2,
}

impl Tiling {
    /// A larger level, which for a `human` is 2.4 km square, is never built whole: that takes too much memory.
    pub fn is_small_enough_to_prepare(&self) -> bool {
        self.size.as_i64vec2().element_product() <= 1 << 14
    }

    pub fn new(physics: &Physics) -> Self {
        let bounds = physics.level.collision.bounds();
        let width = physics.class.size();
        let unit = width / f64::from(UNITS_PER_WIDTH);
        let extent = bounds.size().truncate().max(Vec2::ZERO) + 2.0 * BORDER * width;
        let size = (extent / (unit * f64::from(TILE_UNITS))).ceil().as_ivec2();
        Self { origin: bounds.min.truncate() - BORDER * width, unit, size }
    }

    /// The length of a tile's side.
    pub fn side(&self) -> f64 {
        self.unit * f64::from(TILE_UNITS)
    }

    pub fn contains(&self, tile: IVec2) -> bool {
        tile.cmpge(IVec2::ZERO).all() && tile.cmplt(self.size).all()
    }

    /// The tile that a point is in, or else the nearest.
    #[inline]
    pub fn tile_at(&self, point: Vec2) -> IVec2 {
        ((point - self.origin) / self.side()).as_ivec2().clamp(IVec2::ZERO, self.size - 1)
    }

    /// The tiles that a box touches.
    pub fn overlapping(&self, [min, max]: [Vec2; 2]) -> impl Iterator<Item = IVec2> + use<> {
        cells_in_rect(self.tile_at(min), self.tile_at(max))
    }

    /// A tile and the eight round it.
    pub fn around(&self, tile: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        cells_in_rect((tile - 1).max(IVec2::ZERO), (tile + 1).min(self.size - 1))
    }

    pub fn all(&self) -> impl Iterator<Item = IVec2> + use<> {
        cells_in_rect(IVec2::ZERO, self.size - 1)
    }

    pub fn bounds(&self, tile: IVec2) -> [Vec2; 2] {
        self.lattice(tile).rect_to_world(WHOLE_TILE)
    }

    pub fn lattice(&self, tile: IVec2) -> Lattice {
        Lattice { origin: self.origin, unit: self.unit, offset: tile.as_dvec2() * f64::from(TILE_UNITS) }
    }
}

/// Converts between positions and one tile's lattice.
#[derive(Clone, Copy)]
pub struct Lattice {
    origin: Vec2,
    pub unit: f64,
    /// In units, from the origin to the tile's corner.
    offset: Vec2,
}

impl Lattice {
    pub fn to_world(self, point: Point) -> Vec2 {
        self.origin + (self.offset + IVec2::new(point.x, point.y).as_dvec2()) * self.unit
    }

    pub fn to_lattice(self, point: Vec2) -> Point {
        // Adding a half and truncating rounds, and is quicker. The offset keeps the number positive.
        let shifted = (point - self.origin) / self.unit - self.offset + (f64::from(TILE_UNITS) + 0.5);
        let IVec2 { x, y } = shifted.as_ivec2() - TILE_UNITS;
        Point::new(x, y)
    }

    pub fn rect_to_world(self, rect: Rect) -> [Vec2; 2] {
        rect.map(|corner| self.to_world(Point::new(corner.x, corner.y)))
    }
}

/// Whether an edge lies along a side of a rectangle.
pub fn is_along_side([min, max]: Rect, [a, b]: [Point; 2]) -> bool {
    (a.x == b.x && (a.x == min.x || a.x == max.x)) || (a.y == b.y && (a.y == min.y || a.y == max.y))
}
