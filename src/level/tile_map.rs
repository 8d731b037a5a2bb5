//! What flat tiles and terrain share: one layer of tiles, where a blocked tile collides as a wall.

use glam::IVec2;

use super::hull::Hull;
use super::spans::{Strata, Stratum};
use crate::geometry::{Aabb, Cells, Contact, Convex, Plane, Vec2, Vec3, earliest_contact};

/// Why a body may not enter a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Barrier {
    Wall,
    /// Ground that is this many degrees steep.
    Steep(f64),
    DeepWater,
    /// Too little water to float in.
    Shallows,
}

pub trait Surface: Sync {
    fn tiles(&self) -> Cells;

    /// The side of a navcell.
    fn cell(&self) -> f64;

    /// Why a hull may not enter a tile, if it may not. The tile must be on the map.
    fn blocker(&self, hull: &Hull, tile: IVec2) -> Option<Barrier>;

    /// The height of a body's feet when it stands, or floats, at a point.
    fn height(&self, hull: &Hull, point: Vec2) -> f64;

    /// Whether water stands over the ground at a point.
    fn is_wet(&self, _: Vec2) -> bool {
        false
    }

    /// The first blocker that a body overlaps. All that lies outside the map is wall.
    fn barrier_under(&self, hull: &Hull, point: Vec2) -> Option<Barrier> {
        let half = (hull.half.truncate() - hull.skin).max(Vec2::ZERO);
        self.tiles().touching(point - half, point + half).find_map(|tile| blocker_at(self, hull, tile))
    }
}

fn blocker_at(map: &(impl Surface + ?Sized), hull: &Hull, tile: IVec2) -> Option<Barrier> {
    if map.tiles().holds(tile) { map.blocker(hull, tile) } else { Some(Barrier::Wall) }
}

/// A moving hull's first contact, either with a blocked tile or among the given `ground` contacts.
pub(super) fn sweep(
    map: &impl Surface,
    hull: &Hull,
    feet: Vec3,
    motion: Vec3,
    ground: impl IntoIterator<Item = Contact>,
) -> Option<Contact> {
    let tiles = map.tiles();
    let center = hull.centre(feet);
    let swept = Aabb::around([center, center + motion]).grown(hull.half);
    let sides = |tile: IVec2| {
        let [low, high] = [tile, tile + 1].map(|corner| tiles.place(corner.as_dvec2()));
        [(Vec3::X, high.x), (-Vec3::X, -low.x), (Vec3::Y, high.y), (-Vec3::Y, -low.y)]
            .map(|(normal, distance)| Plane { normal, distance })
    };
    let walls = tiles
        .touching(swept.min.truncate(), swept.max.truncate())
        .filter(|&tile| blocker_at(map, hull, tile).is_some())
        .filter_map(|tile| sides(tile).sweep(center, hull.half, motion, hull.skin));
    earliest_contact(walls.chain(ground), motion)
}

pub(super) fn fits(map: &impl Surface, hull: &Hull, feet: Vec3) -> bool {
    feet.z >= map.height(hull, feet.truncate()) - hull.skin
        && map.barrier_under(hull, feet.truncate()).is_none()
}

pub(super) fn rasterize(map: &impl Surface, hull: &Hull, spans: &mut Strata) {
    for y in 0..spans.size {
        for x in 0..spans.size {
            let point = spans.position(x, y);
            if map.barrier_under(hull, point).is_none() {
                let top = map.height(hull, point);
                let span = Stratum { bottom: f64::NEG_INFINITY, top, is_floor: true, hazard: false };
                spans.add(x, y, span);
            }
        }
    }
}

/// Where a hull meets an infinite horizontal floor.
pub(super) fn sweep_floor(height: f64, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
    [Plane { normal: Vec3::Z, distance: height }].sweep(hull.centre(feet), hull.half, motion, hull.skin)
}
