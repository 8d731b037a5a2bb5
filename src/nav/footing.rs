//! The ground under an obstruction's footprint.

use std::ops::Range;

use glam::IVec2;

use super::mesh::Tiles;
use crate::body::Physics;
use crate::geometry::{CellGrid, ConvexPolygon, Footprint, Vec2, bounds_overlap};
use crate::level::{Hull, TileMap};

/// In body widths, the distance between samples of a floor that is not flat.
const SPACING: f64 = 0.5;
/// A very large footprint is sampled more sparsely.
const MAX_SAMPLES_ACROSS: f64 = 96.0;
/// The share of a step by which a sample may be off the ground.
const STEP_SHARE: f64 = 1.0 / 8.0;

/// A footprint follows the floor that it lands on, up hill and down, and ignores the floors above and below.
pub fn ground_heights(tiles: &Tiles, cells: &CellGrid, footprint: &Footprint, height: f64) -> Range<f64> {
    let physics = &tiles.physics;
    let margin = physics.class.size() / 2.0 + cells.cell_size;
    if let Some(tile_map) = physics.level.tile_map() {
        return surface_heights(physics, tile_map, cells, footprint, margin).unwrap_or(height..height);
    }
    let level = physics.unobstructed().stand(footprint.center.extend(height)).map_or(height, |it| it.z);
    let [min, max] = footprint.bounds(0.0);
    let spacing = (SPACING * physics.class.size()).max((max - min).max_element() / MAX_SAMPLES_ACROSS);
    let max_gap = physics.max_height_change(spacing) + 2.0 * physics.hull.skin;
    let mut heights = floor_heights(tiles, footprint, margin, spacing);
    heights.sort_by(f64::total_cmp);
    let floors = heights.chunk_by(|lower, higher| higher - lower <= max_gap);
    let ranges = floors.map(|floor| floor[0]..floor[floor.len() - 1]);
    let near = ranges.filter(|range| range.start - max_gap <= level && level <= range.end + max_gap);
    near.reduce(span).unwrap_or(height..height)
}

/// On a level of one floor, a footprint also reaches up to the water's surface.
fn surface_heights(
    physics: &Physics,
    tile_map: &dyn TileMap,
    cells: &CellGrid,
    footprint: &Footprint,
    margin: f64,
) -> Option<Range<f64>> {
    let [walking, afloat] = [0.0, 1.0].map(|float_depth| Hull { float_depth, ..physics.hull });
    let sides = footprint.planes();
    let columns = cells.overlapping_convex(&sides, footprint.bounds(0.0), margin);
    let ranges = columns.map(|cell| cells.center(cell)).map(|point| {
        let ground = tile_map.floor_height(&walking, point);
        ground..ground.max(tile_map.floor_height(&afloat, point))
    });
    ranges.reduce(span)
}

/// Samples of every floor that is within `margin` of a footprint, seen from above.
fn floor_heights(tiles: &Tiles, footprint: &Footprint, margin: f64, spacing: f64) -> Vec<f64> {
    let physics = &tiles.physics;
    let tolerance = STEP_SHARE * physics.class.step;
    let bounds = footprint.bounds(margin);
    let sides = footprint.sides_grown_by(margin);
    let lattice = CellGrid { origin: Vec2::ZERO, cell_size: spacing, size: IVec2::ZERO };
    let mut heights = Vec::new();
    for tile in tiles.tiling.overlapping(bounds) {
        let plain = tiles.plain_polygons(tile);
        for polygon in plain.polygons.iter().filter(|polygon| bounds_overlap(polygon.bounds, bounds)) {
            let layer = &tiles.layers(tile)[polygon.layer as usize];
            let part = ConvexPolygon::from_corners(plain.corners(polygon)).clipped(sides.clone());
            heights.extend(part.corners().iter().filter_map(|&corner| layer.height(physics, corner)));
            if !layer.is_flat() && !part.is_empty() {
                let inside = lattice.centers_in(part.corners(), part.bounds());
                heights.extend(inside.filter_map(|point| layer.height_within(physics, point, tolerance)));
            }
        }
    }
    heights
}

fn span(a: Range<f64>, b: Range<f64>) -> Range<f64> {
    a.start.min(b.start)..a.end.max(b.end)
}
