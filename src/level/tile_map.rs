//! What flat tiles and terrain share: one layer of tiles, where a blocked tile collides as a wall.

use glam::IVec2;

use super::hull::Hull;
use super::spans::{Span, Spans};
use crate::geometry::{Aabb, CellGrid, Contact, Convex, Plane, Vec2, Vec3, earliest_contact};

/// Why a body may not enter a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileBlocker {
    Wall,
    /// Ground that is this many degrees steep.
    Steep(f64),
    DeepWater,
    /// Too little water to float in.
    Shallows,
    Fixture,
    Hurt,
}

pub trait TileMap: Sync {
    fn tiles(&self) -> CellGrid;

    /// The side of a navcell.
    fn navcell_size(&self) -> f64;

    /// Why a hull may not enter a tile, if it may not. The tile must be on the map.
    fn blocker(&self, hull: &Hull, tile: IVec2) -> Option<TileBlocker>;

    /// The height of a body's feet when it stands, or floats, at a point.
    fn floor_height(&self, hull: &Hull, point: Vec2) -> f64;

    /// Where a moving hull meets the ground, or the water that it floats on.
    fn sweep_ground(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact>;

    /// Whether water stands over the ground at a point.
    fn is_wet(&self, _: Vec2) -> bool {
        false
    }

    /// The first blocker that a body overlaps. All that lies outside the map is wall.
    fn blocker_under(&self, hull: &Hull, point: Vec2) -> Option<TileBlocker> {
        let half = (hull.half_size.truncate() - hull.skin).max(Vec2::ZERO);
        self.tiles().overlapping_box(point - half, point + half).find_map(|tile| blocker_at(self, hull, tile))
    }
}

fn blocker_at(map: &(impl TileMap + ?Sized), hull: &Hull, tile: IVec2) -> Option<TileBlocker> {
    if map.tiles().contains(tile) { map.blocker(hull, tile) } else { Some(TileBlocker::Wall) }
}

/// A moving hull's first contact, with a blocked tile or the ground.
pub(super) fn sweep(map: &impl TileMap, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
    let tiles = map.tiles();
    let center = hull.center(feet);
    let swept = Aabb::from_points([center, center + motion]).expanded(hull.half_size);
    let sides = |tile: IVec2| {
        let [low, high] = [tile, tile + 1].map(|corner| tiles.to_world(corner.as_dvec2()));
        [(Vec3::X, high.x), (-Vec3::X, -low.x), (Vec3::Y, high.y), (-Vec3::Y, -low.y)]
            .map(|(normal, distance)| Plane { normal, distance })
    };
    let walls = tiles
        .overlapping_box(swept.min.truncate(), swept.max.truncate())
        .filter(|&tile| blocker_at(map, hull, tile).is_some())
        .filter_map(|tile| sides(tile).sweep(center, hull.half_size, motion, hull.skin));
    earliest_contact(walls.chain(map.sweep_ground(hull, feet, motion)), motion)
}

pub(super) fn fits(map: &impl TileMap, hull: &Hull, feet: Vec3) -> bool {
    feet.z >= map.floor_height(hull, feet.truncate()) - hull.skin
        && map.blocker_under(hull, feet.truncate()).is_none()
}

pub(super) fn rasterize(map: &impl TileMap, hull: &Hull, spans: &mut Spans) {
    for y in 0..spans.size {
        for x in 0..spans.size {
            let point = spans.position(x, y);
            if map.blocker_under(hull, point).is_none() {
                let top = map.floor_height(hull, point);
                let span = Span { bottom: f64::NEG_INFINITY, top, is_floor: true, is_hazard: false };
                spans.add(x, y, span);
            }
        }
    }
}

/// Where a hull meets an infinite horizontal floor.
pub(super) fn sweep_floor(height: f64, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
    [Plane { normal: Vec3::Z, distance: height }].sweep(hull.center(feet), hull.half_size, motion, hull.skin)
}
