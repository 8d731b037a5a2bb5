//! A tile's floor as the level was built: an outline and heights for each storey. Obstructions never change it.

use std::ops::Range;

use i_overlay::core::overlay_rule::OverlayRule;

use super::facets::find_facets;
use super::heights::{HeightTable, RoughHeight};
use super::outline::{OVERLAP, contours, overlay, simplify, union};
use super::storeys::{Storey, split_into_storeys};
use super::tiling::{Lattice, Rect, Shape, WHOLE_TILE};
use crate::body::Physics;
use crate::geometry::{ConvexPolygon, Vec2};
use crate::level::{TileMap, merge_runs};

/// In body widths, the side of a height table's cell.
const HEIGHT_CELL: f64 = 2.0;

enum Heights {
    Flat(f64),
    Table(HeightTable),
    /// The level has one floor, and knows its height.
    TileMap,
}

/// A connected floor that has one height at each point.
pub struct Layer {
    /// The part of the tile that the layer was cut to. Its outline's edges along this are open.
    pub rect: Rect,
    pub shapes: Vec<Shape>,
    /// From the lowest point to the highest. Unbounded on a level that has one floor.
    pub height_range: Range<f64>,
    heights: Heights,
}

/// The layers of one tile.
pub fn build_layers(physics: &Physics, lattice: Lattice) -> Vec<Layer> {
    if let Some(tile_map) = physics.level.tile_map() {
        return vec![Layer::from_tile_map(tile_map, physics, lattice)];
    }
    let facets = find_facets(physics, lattice.rect_to_world(WHOLE_TILE), OVERLAP * lattice.unit);
    let step = physics.class.step + 2.0 * physics.hull.skin;
    let mut storeys = split_into_storeys(facets, WHOLE_TILE, lattice, step);
    storeys.retain(|storey| !is_inside_solid(storey, physics));
    let layers = storeys.iter().map(|storey| Layer::from_storey(storey, physics, lattice));
    layers.filter(|layer| !layer.shapes.is_empty()).collect()
}

/// A closed solid's walls part the floor in it from the rest, so one point tells for the whole storey. That is
/// the highest, since the underside of a thin slab belongs to the storey on top of it.
fn is_inside_solid(storey: &Storey, physics: &Physics) -> bool {
    let centers = storey.facets.iter().filter_map(|facet| {
        let center = facet.area.center()?;
        Some(center.extend(facet.slope.at(center)))
    });
    let highest = centers.max_by(|a, b| a.z.total_cmp(&b.z));
    highest.is_some_and(|feet| physics.level.collision.geometry.is_inside_solid(physics.hull.center(feet)))
}

impl Layer {
    fn from_storey(Storey { rect, facets }: &Storey, physics: &Physics, lattice: Lattice) -> Self {
        let shapes = simplify(union(facets.iter().map(|facet| &facet.core), lattice), *rect);
        let ranges = facets.iter().map(|facet| facet.slope.range_over(facet.area.corners()));
        let height_range = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0.0..0.0);
        let tolerance = physics.hull.skin / 4.0;
        let heights = if height_range.end - height_range.start <= tolerance {
            Heights::Flat(height_range.end)
        } else {
            Heights::Table(HeightTable::new(facets, HEIGHT_CELL * physics.class.size(), tolerance))
        };
        Self { rect: *rect, shapes, height_range, heights }
    }

    /// The whole tile, less the map's blocked tiles grown by the body.
    fn from_tile_map(tile_map: &dyn TileMap, physics: &Physics, lattice: Lattice) -> Self {
        let hull = &physics.hull;
        let tiles = tile_map.tiles();
        let reach = hull.half_size.x + hull.skin;
        let bounds @ [min, max] = lattice.rect_to_world(WHOLE_TILE);
        let [map_min, map_max] = [Vec2::ZERO, tiles.size.as_dvec2()].map(|corner| tiles.to_world(corner));
        let floor = ConvexPolygon::rectangle([min.max(map_min + reach), max.min(map_max - reach)]);

        let near = tiles.overlapping_box(min - reach, max + reach).filter(|&tile| tiles.contains(tile));
        let blocked = near.filter(|&tile| tile_map.blocker(hull, tile).is_some()).map(|tile| (tile, ()));
        let walls = merge_runs(blocked).into_iter().map(|([first, last], ())| {
            let [low, high] = [first, last + 1].map(|corner| tiles.to_world(corner.as_dvec2()));
            ConvexPolygon::rectangle([(low - reach).max(bounds[0]), (high + reach).min(bounds[1])])
        });
        let walls = contours(&walls.collect::<Vec<_>>(), lattice);
        let shapes = overlay(&contours([&floor], lattice), OverlayRule::Difference, &walls);
        Self {
            rect: WHOLE_TILE,
            shapes,
            height_range: f64::NEG_INFINITY..f64::INFINITY,
            heights: Heights::TileMap,
        }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.heights, Heights::Flat(_))
    }

    /// The height of the feet at a point that is on the layer, or near it.
    #[inline]
    pub fn height(&self, physics: &Physics, point: Vec2) -> Option<f64> {
        match &self.heights {
            Heights::Flat(height) => Some(*height),
            Heights::Table(table) => table.at(point),
            Heights::TileMap => Some(physics.level.tile_map()?.floor_height(&physics.hull, point)),
        }
    }

    /// As [`Self::height`], but many times quicker on a floor of small faces.
    #[inline]
    pub fn rough_height(&self, physics: &Physics, point: Vec2) -> RoughHeight {
        match &self.heights {
            Heights::Table(table) => table.roughly_at(point),
            _ => RoughHeight { height: self.height(physics, point).unwrap_or(0.0), error: 0.0 },
        }
    }

    /// The rough height if that is within `tolerance`, or else the exact one.
    #[inline]
    pub fn height_within(&self, physics: &Physics, point: Vec2, tolerance: f64) -> Option<f64> {
        let rough = self.rough_height(physics, point);
        if rough.error <= tolerance { Some(rough.height) } else { self.height(physics, point) }
    }

    /// The parts of an area where the layer's height is within a range. They may reach beyond the layer.
    pub fn parts_within(&self, area: &ConvexPolygon, heights: &Range<f64>) -> Vec<ConvexPolygon> {
        let own = match &self.heights {
            Heights::Flat(height) => *height..*height,
            Heights::Table(table) => table.range_in(area.bounds()),
            Heights::TileMap => return vec![area.clone()],
        };
        match &self.heights {
            _ if own.end <= heights.start || own.start >= heights.end => Vec::new(),
            Heights::Table(table) if own.start < heights.start || own.end > heights.end => {
                table.parts_within(area, heights)
            }
            _ => vec![area.clone()],
        }
    }
}
