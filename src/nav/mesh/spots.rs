//! Picking standing spots from the floors in a part of the level.

use std::collections::BTreeMap;

use glam::IVec2;

use super::islands::Islands;
use super::tiles::Tiles;
use crate::body::{Physics, STAND_OFF};
use crate::geometry::{Aabb, CellGrid, Vec2, Vec3, bounds_overlap, horizontal_distance};

/// Body widths: how far from a fixture the ends of its links are looked for.
pub const SEARCH_RANGE: f64 = 4.0;

/// The points of the floor in a box, a navcell apart, grouped by island and storey. The lowest `cost` comes first,
/// both within a floor and among floors.
pub fn floors_in(tiles: &Tiles, bounds: Aabb, cost: impl Fn(Vec3) -> f64) -> Vec<Vec<Vec3>> {
    let class = &tiles.physics.class;
    let area = [bounds.min, bounds.max].map(Vec3::truncate);
    let cells = CellGrid { origin: Vec2::ZERO, cell_size: class.cell(), size: IVec2::ZERO };
    let mut islands = Islands::default();
    let mut floors = BTreeMap::<_, Vec<_>>::new();
    for polygon in tiles.tiling.overlapping(area).flat_map(|tile| tiles.ids_overlapping(tile, area)) {
        let heights = &tiles.layer(polygon).height_range;
        if heights.start > bounds.max.z || heights.end < bounds.min.z {
            continue;
        }
        let island = islands.add(tiles, polygon, |other| bounds_overlap(tiles.polygon(other).bounds, area));
        for pos in tiles.points_in(polygon, cells, area) {
            if bounds.contains(pos) {
                let storey = (pos.z / (2.0 * class.height.max(class.size()))).floor() as i64;
                floors.entry((island, storey)).or_default().push((cost(pos), pos));
            }
        }
    }
    let by_cost = |(a, _): &(f64, Vec3), (b, _): &(f64, Vec3)| a.total_cmp(b);
    let mut floors: Vec<_> = floors.into_values().collect();
    for floor in &mut floors {
        floor.sort_by(by_cost);
    }
    floors.sort_by(|a, b| by_cost(&a[0], &b[0]));
    floors.into_iter().map(|floor| floor.into_iter().map(|(_, pos)| pos).collect()).collect()
}

/// The floors beside a fixture. The best spots are a little way off, and square on to it.
pub fn floors_beside(tiles: &Tiles, fixture: Aabb) -> Vec<Vec<Vec3>> {
    let class = &tiles.physics.class;
    let range = SEARCH_RANGE * class.size();
    floors_in(tiles, fixture.expanded(Vec3::new(range, range, class.height + class.step)), |pos| {
        let nearest = pos.clamp(fixture.min, fixture.max);
        2.0 * (horizontal_distance(pos, nearest) - STAND_OFF * class.size()).abs()
            + horizontal_distance(pos, fixture.center())
    })
}

/// The first `count` spots of a floor that are well apart, each made fit to be a link's end.
pub fn best_spots(physics: &Physics, floor: &[Vec3], count: usize) -> Vec<Vec3> {
    let mut chosen = Vec::<Vec3>::new();
    for &pos in floor {
        if chosen.len() < count && chosen.iter().all(|other| other.distance(pos) > 2.0 * physics.class.size())
        {
            chosen.push(pos);
        }
    }
    chosen.into_iter().map(|pos| link_end(physics, pos)).collect()
}

/// A standing spot moved clear of walls and edges, and rounded as a file holds it.
pub fn link_end(physics: &Physics, pos: Vec3) -> Vec3 {
    physics.class.round_position(physics.away_from_walls(pos, physics.class.size() / 2.0))
}
