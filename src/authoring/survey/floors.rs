//! Picking standing spots from the floors in a part of the level.

use std::collections::BTreeMap;

use crate::body::{Physics, STAND_OFF};
use crate::geometry::{Aabb, Vec3, cells_in_rect, horizontal_distance};
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{Cell, Layer};

/// Body widths: how far from a fixture the ends of its links are looked for.
pub const SEARCH_RANGE: f64 = 4.0;

/// The centers of the free cells in a box, grouped by region and storey. The lowest `cost` comes first,
/// both within a floor and among floors.
pub fn floors_in(grid: &Grid, bounds: Aabb, cost: impl Fn(Vec3) -> f64) -> Vec<Vec<Vec3>> {
    let zones = &grid.zones;
    let class = &grid.physics().class;
    let [low, high] = [bounds.min, bounds.max].map(|corner| zones.cells.cell_at(corner.truncate()));
    let mut floors = BTreeMap::<_, Vec<_>>::new();
    for zone in zones.overlapping(low, high) {
        let [first, last] = zones.all()[zone as usize].bounds();
        let cells = cells_in_rect(low.max(first), high.min(last)).map(|at| Cell { zone, at });
        for cell in cells.filter(|&cell| zones.has(Layer::Free, cell)) {
            let pos = zones.center(cell);
            if bounds.contains(pos) {
                let storey = (pos.z / (2.0 * class.height.max(class.size()))).floor() as i64;
                floors.entry((zones.region(cell), storey)).or_default().push((cost(pos), pos));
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
pub fn floors_beside(grid: &Grid, fixture: Aabb) -> Vec<Vec<Vec3>> {
    let class = &grid.physics().class;
    let range = SEARCH_RANGE * class.size();
    floors_in(grid, fixture.expanded(Vec3::new(range, range, class.height + class.step)), |pos| {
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
