//! A heightmap with one water level. Each tile is two triangles.
//!
//! A body's feet are on the ground under its center, and no part of it is over a tile that is too
//! steep or too deep for it.

use glam::IVec2;

use super::collision::{Collision, hash_bytes};
use super::contents::Contents;
use super::faces::{FaceVisitor, horizontal_quad};
use super::hull::Hull;
use super::spans::Spans;
use super::tile_map::{self, TileBlocker, TileMap};
use crate::geometry::{
    Aabb, CellGrid, Contact, GridTraversal, NEAR_ZERO, NOISE_SHARE, Triangle, Vec2, Vec3, cells_in_rect,
    earliest_contact,
};

/// A terrain with more tiles than this along a side is drawn at a lower resolution.
const MAX_DRAWN_TILES: i32 = 512;
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];
/// In tiles: how far outside the map's edge a ray still counts as over it.
const EDGE_TOLERANCE: f64 = 1e-9;

pub struct Terrain {
    tiles: CellGrid,
    /// The heights at the tiles' corners, so a row holds one more than there are tiles.
    heights: Vec<f32>,
    water_level: f64,
    navcell_size: f64,
    max_height: f64,
}

impl Terrain {
    /// `cells_per_tile` is the number of navcells along a tile's side.
    pub fn new(tiles: CellGrid, heights: Vec<f32>, water_level: f64, cells_per_tile: u32) -> Self {
        let navcell_size = tiles.cell_size / f64::from(cells_per_tile);
        let max_height = heights.iter().copied().map(f64::from).fold(water_level, f64::max);
        Self { tiles, heights, water_level, navcell_size, max_height }
    }

    fn corner_heights(&self, tile: IVec2) -> [f64; 4] {
        let row_length = self.tiles.size.x as usize + 1;
        CORNERS.map(|corner| {
            let at = (tile + corner).as_usizevec2();
            f64::from(self.heights[at.y * row_length + at.x])
        })
    }

    /// A tile's two triangles. Each goes anticlockwise, seen from above.
    fn triangles(&self, tile: IVec2) -> [[Vec3; 3]; 2] {
        let heights = self.corner_heights(tile);
        let corner =
            |index: usize| self.tiles.to_world((tile + CORNERS[index]).as_dvec2()).extend(heights[index]);
        [[0, 1, 2].map(corner), [0, 2, 3].map(corner)]
    }

    fn rises_to(&self, tile: IVec2, height: f64) -> bool {
        self.tiles.contains(tile) && self.corner_heights(tile).iter().any(|&corner| corner >= height)
    }

    fn ground_height(&self, point: Vec2) -> f64 {
        let tile = self.tiles.cell_at(point).clamp(IVec2::ZERO, self.tiles.size - 1);
        let Vec2 { x, y } = (self.tiles.to_grid(point) - tile.as_dvec2()).clamp(Vec2::ZERO, Vec2::ONE);
        let [a, b, c, d] = self.corner_heights(tile);
        if x >= y { a + (b - a) * x + (c - b) * y } else { a + (c - d) * x + (d - a) * y }
    }
}

impl TileMap for Terrain {
    fn tiles(&self) -> CellGrid {
        self.tiles
    }

    fn navcell_size(&self) -> f64 {
        self.navcell_size
    }

    fn blocker(&self, hull: &Hull, tile: IVec2) -> Option<TileBlocker> {
        let heights @ [a, b, c, d] = self.corner_heights(tile);
        let depths = heights.map(|height| self.water_level - height);
        if hull.float_depth > 0.0 {
            let is_shallow = depths.iter().any(|&depth| depth < hull.float_depth - hull.skin);
            return is_shallow.then_some(TileBlocker::Shallows);
        } else if depths.iter().any(|&depth| depth > hull.wade_depth + hull.skin) {
            return Some(TileBlocker::DeepWater);
        }
        let rise = Vec2::new(b - a, c - b).length_squared().max(Vec2::new(c - d, d - a).length_squared());
        let normal_z = self.tiles.cell_size / (self.tiles.cell_size.powi(2) + rise).sqrt();
        (normal_z < hull.min_normal_z).then(|| TileBlocker::Steep(normal_z.acos().to_degrees()))
    }

    fn floor_height(&self, hull: &Hull, point: Vec2) -> f64 {
        if hull.float_depth > 0.0 { self.water_level } else { self.ground_height(point) }
    }

    fn sweep_ground(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        if hull.float_depth > 0.0 {
            return tile_map::sweep_floor(self.water_level, hull, feet, motion);
        }
        let swept = Aabb::from_points([feet, feet + motion]).expanded(Vec3::splat(hull.skin));
        let contacts = self
            .tiles
            .overlapping_box(swept.min.truncate(), swept.max.truncate())
            .filter(|&tile| self.rises_to(tile, swept.min.z))
            .flat_map(|tile| self.triangles(tile))
            .filter_map(|corners| sweep_point(corners, feet, motion, hull.skin));
        earliest_contact(contacts, motion)
    }

    fn is_wet(&self, point: Vec2) -> bool {
        self.ground_height(point) < self.water_level
    }
}

impl Collision for Terrain {
    fn bounds(&self) -> Aabb {
        Aabb { min: Vec3::ZERO, max: self.tiles.to_world(self.tiles.size.as_dvec2()).extend(self.max_height) }
    }

    fn faces(&self, visit: FaceVisitor) {
        let stride = (self.tiles.size.max_element() - 1) / MAX_DRAWN_TILES + 1;
        for tile in cells_in_rect(IVec2::ZERO, (self.tiles.size - 1) / stride) {
            let points = CORNERS.map(|corner| {
                self.tiles.to_world(((tile + corner) * stride).min(self.tiles.size).as_dvec2())
            });
            visit(&points.map(|point| point.extend(self.ground_height(point))), Contents::WALL);
        }
        if self.heights.iter().any(|&height| f64::from(height) < self.water_level) {
            let water = horizontal_quad(Vec2::ZERO, self.bounds().max.truncate(), self.water_level);
            visit(&water, Contents::WATER);
        }
    }

    fn fingerprint(&self) -> u64 {
        let layout = [f64::from(self.tiles.size.x), self.tiles.cell_size, self.water_level];
        let heights = self.heights.iter().flat_map(|height| height.to_le_bytes());
        hash_bytes(layout.into_iter().flat_map(f64::to_le_bytes).chain(heights))
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        tile_map::sweep(self, hull, feet, motion)
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        tile_map::fits(self, hull, feet)
    }

    fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        let [start, end] = [from, to].map(|point| self.tiles.to_grid(point.truncate()));
        // A point far off the map would otherwise be walked to, tile by tile.
        let (enter, leave) = clip(start, end, self.tiles.size.as_dvec2())?;
        let mut under = GridTraversal::new(start.lerp(end, enter), start.lerp(end, leave))
            .map(|(tile, _)| tile)
            .filter(|&tile| self.rises_to(tile, from.z.min(to.z)));
        under.find_map(|tile| {
            let triangles = self.triangles(tile).into_iter().filter_map(Triangle::new);
            let hits = triangles.filter_map(|triangle| triangle.raycast(from, to - from));
            earliest_contact(hits, to - from)
        })
    }

    fn rasterize(&self, hull: &Hull, spans: &mut Spans) {
        tile_map::rasterize(self, hull, spans);
    }

    fn tile_map(&self) -> Option<&dyn TileMap> {
        Some(self)
    }
}

/// Where a moving point goes down through a triangle.
fn sweep_point(corners: [Vec3; 3], point: Vec3, motion: Vec3, skin: f64) -> Option<Contact> {
    let [a, b, c] = corners;
    let normal = (b - a).cross(c - a).normalize();
    let above = normal.dot(point - a);
    let approach = -normal.dot(motion);
    if approach <= skin * NOISE_SHARE || above - approach >= -skin / 4.0 {
        return None;
    }
    let fraction = (above / approach).max(0.0);
    let landing = (point + motion * fraction).truncate();
    let is_inside = |(from, to): (Vec3, Vec3)| {
        (to - from).truncate().normalize().perp_dot(landing - from.truncate()) >= -skin / 4.0
    };
    [(a, b), (b, c), (c, a)].into_iter().all(is_inside).then_some(Contact { fraction, normal })
}

/// The fractions at which a segment enters and leaves the rectangle from the origin to `size`.
fn clip(from: Vec2, to: Vec2, size: Vec2) -> Option<(f64, f64)> {
    let delta = to - from;
    let delta = Vec2::select(delta.cmpeq(Vec2::ZERO), Vec2::splat(NEAR_ZERO), delta);
    let a = (-EDGE_TOLERANCE - from) / delta;
    let b = (size + EDGE_TOLERANCE - from) / delta;
    let enters = a.min(b).max_element().max(0.0);
    let leaves = a.max(b).min_element().min(1.0);
    (enters <= leaves).then_some((enters, leaves))
}
