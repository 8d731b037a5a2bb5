//! Levels that are one sheet of tiles, in which a tile that a body may not enter is a wall to it.

use glam::IVec2;

use super::collision::{Hull, earlier};
use super::strata::{Strata, Stratum};
use crate::geometry::{Aabb, Cells, Contact, Convex, Plane, Vec2, Vec3};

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

    /// Of a tile that is on the map.
    fn barrier(&self, hull: &Hull, tile: IVec2) -> Option<Barrier>;

    /// Where a body's feet are when it stands, or floats, at a point.
    fn height(&self, hull: &Hull, point: Vec2) -> f64;

    /// Whether water stands over the ground at a point.
    fn is_wet(&self, _: Vec2) -> bool {
        false
    }

    /// The first barrier that a body overlaps. All that lies outside the map is wall.
    fn barrier_under(&self, hull: &Hull, point: Vec2) -> Option<Barrier> {
        let half = (hull.half.truncate() - hull.skin).max(Vec2::ZERO);
        self.tiles().touching(point - half, point + half).find_map(|tile| barrier_at(self, hull, tile))
    }
}

fn barrier_at(surface: &(impl Surface + ?Sized), hull: &Hull, tile: IVec2) -> Option<Barrier> {
    if surface.tiles().holds(tile) { surface.barrier(hull, tile) } else { Some(Barrier::Wall) }
}

/// The first that a moving hull meets, of the barriers and the contacts with the `ground`.
pub(super) fn sweep(
    surface: &impl Surface,
    hull: &Hull,
    feet: Vec3,
    motion: Vec3,
    ground: impl IntoIterator<Item = Contact>,
) -> Option<Contact> {
    let (tiles, centre) = (surface.tiles(), hull.centre(feet));
    let reach = Aabb::around([centre, centre + motion]).grown(hull.half);
    let sides = |tile: IVec2| {
        let [low, high] = [tile, tile + 1].map(|corner| tiles.place(corner.as_dvec2()));
        [(Vec3::X, high.x), (-Vec3::X, -low.x), (Vec3::Y, high.y), (-Vec3::Y, -low.y)]
            .map(|(normal, distance)| Plane { normal, distance })
    };
    tiles
        .touching(reach.min.truncate(), reach.max.truncate())
        .filter(|&tile| barrier_at(surface, hull, tile).is_some())
        .filter_map(|tile| sides(tile).sweep(centre, hull.half, motion, hull.skin))
        .chain(ground)
        .fold(None, |first, contact| Some(earlier(first, contact, motion)))
}

pub(super) fn fits(surface: &impl Surface, hull: &Hull, feet: Vec3) -> bool {
    feet.z >= surface.height(hull, feet.truncate()) - hull.skin
        && surface.barrier_under(hull, feet.truncate()).is_none()
}

pub(super) fn strata(surface: &impl Surface, hull: &Hull, strata: &mut Strata) {
    for row in 0..strata.side {
        for column in 0..strata.side {
            let spot = strata.spot(column, row);
            if surface.barrier_under(hull, spot).is_none() {
                let top = surface.height(hull, spot);
                strata.add(
                    column,
                    row,
                    Stratum { bottom: f64::NEG_INFINITY, top, is_floor: true, hazard: false },
                );
            }
        }
    }
}

/// Where a hull meets a level floor without end.
pub(super) fn meet_plane(height: f64, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
    [Plane { normal: Vec3::Z, distance: height }].sweep(hull.centre(feet), hull.half, motion, hull.skin)
}
