//! A flat level of square tiles: a floor at height 0, and infinitely high walls.

use glam::IVec2;

use super::collision::{Collision, hash_bytes};
use super::contents::Contents;
use super::faces::{FaceVisitor, horizontal_quad, merge_runs};
use super::hull::Hull;
use super::spans::Spans;
use super::tile_map::{self, TileBlocker, TileMap};
use crate::geometry::{
    Aabb, BitGrid, CellGrid, Contact, GridTraversal, Vec2, Vec3, cells_in_rect, earlier_contact,
};

/// A ray that ends no further than this below the floor only touches it.
const FLOOR_TOLERANCE: f64 = 1e-9;
/// In tiles: how far a ray's ends are moved in, so that an end on a wall's face is not in the wall.
const RAY_INSET: f64 = 1e-7;

pub struct FlatTiles {
    tiles: CellGrid,
    floor: BitGrid,
}

impl FlatTiles {
    pub fn new(origin: Vec2, side: f64, floor: BitGrid) -> Self {
        Self { tiles: CellGrid { origin, cell_size: side, size: floor.size() }, floor }
    }

    fn is_wall(&self, tile: IVec2) -> bool {
        !self.floor.get(tile)
    }
}

impl TileMap for FlatTiles {
    fn tiles(&self) -> CellGrid {
        self.tiles
    }

    fn navcell_size(&self) -> f64 {
        self.tiles.cell_size
    }

    fn blocker(&self, _: &Hull, tile: IVec2) -> Option<TileBlocker> {
        self.is_wall(tile).then_some(TileBlocker::Wall)
    }

    fn floor_height(&self, _: &Hull, _: Vec2) -> f64 {
        0.0
    }

    fn sweep_ground(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        tile_map::sweep_floor(0.0, hull, feet, motion)
    }
}

impl Collision for FlatTiles {
    fn bounds(&self) -> Aabb {
        Aabb {
            min: self.tiles.origin.extend(0.0),
            max: self.tiles.to_world(self.tiles.size.as_dvec2()).extend(0.0),
        }
    }

    fn faces(&self, visit: FaceVisitor) {
        for ([first, last], ()) in merge_runs(self.floor.ones().map(|tile| (tile, ()))) {
            let [low, high] = [first, last + 1].map(|corner| self.tiles.to_world(corner.as_dvec2()));
            visit(&horizontal_quad(low, high, 0.0), Contents::WALL);
        }
    }

    fn fingerprint(&self) -> u64 {
        let CellGrid { origin, cell_size: side, size } = self.tiles;
        let layout = [origin.x, origin.y, side, f64::from(size.x)].into_iter().flat_map(f64::to_le_bytes);
        let walls = cells_in_rect(IVec2::ZERO, size - 1).map(|tile| u8::from(self.is_wall(tile)));
        hash_bytes(layout.chain(walls))
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        tile_map::sweep(self, hull, feet, motion)
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        tile_map::fits(self, hull, feet)
    }

    fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        let motion = to - from;
        let floor = (to.z < -FLOOR_TOLERANCE)
            .then(|| Contact { fraction: (from.z / -motion.z).clamp(0.0, 1.0), normal: Vec3::Z });
        let inset = motion.truncate().normalize_or_zero() * RAY_INSET;
        let mut previous: Option<IVec2> = None;
        let [start, end] = [from, to].map(|point| self.tiles.to_grid(point.truncate()));
        for (tile, fraction) in GridTraversal::new(start + inset, end - inset) {
            let last = previous.replace(tile).unwrap_or(tile);
            // A diagonal step is blocked only if the tiles on both sides of it are walls.
            let beside = [IVec2::new(last.x, tile.y), IVec2::new(tile.x, last.y)];
            if self.is_wall(tile) || beside.iter().all(|&side| self.is_wall(side)) {
                let normal = (last - tile).as_dvec2().extend(0.0).normalize_or(-motion.normalize_or_zero());
                return Some(earlier_contact(floor, Contact { fraction, normal }, motion));
            }
        }
        floor
    }

    fn rasterize(&self, hull: &Hull, spans: &mut Spans) {
        tile_map::rasterize(self, hull, spans);
    }

    fn tile_map(&self) -> Option<&dyn TileMap> {
        Some(self)
    }
}
