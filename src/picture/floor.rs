//! The floor of a picture, as tiles that are painted by what the chosen layer shows.

use std::collections::BTreeMap;

use glam::IVec2;

use super::canvas::{Canvas, Rect};
use super::grid_layer::GridLayer;
use super::palette::{self, Color};
use super::panel::Panel;
use super::subject::{PictureLayer, Subject};
use crate::geometry::{Aabb, CellGrid, Vec2, Vec3, cells_in_rect, round_for_display};
use crate::level::TileBlocker;

/// A level with more navcells than this to a side is sampled.
const MAX_TILES_ACROSS: i32 = 1400;

#[derive(Clone, Copy)]
pub struct PaintedTile {
    pub pos: Vec3,
    /// A tile with no paint is shaded by its height.
    pub paint: Option<Color>,
}

pub struct TiledFloor {
    pub tiles: Vec<PaintedTile>,
    /// In the level's units.
    tile_size: f64,
}

impl TiledFloor {
    /// In 3D, only floor that is joined to `seeds` is drawn, which leaves out roofs.
    pub fn new(subject: &Subject, seeds: &[Vec3]) -> Self {
        let navcells = &subject.class_nav.nav.navcells;
        let cells = navcells.floors.cells;
        let stride = (cells.size.max_element() - 1) / MAX_TILES_ACROSS + 1;
        let tile_size = cells.cell_size * f64::from(stride);
        let (grid, costs) = (subject.grid(), subject.costs());
        let mut layer = grid.as_ref().map(|grid| GridLayer::new(subject, grid));
        let shows_costs = matches!(subject.view.layer, PictureLayer::Waypoints | PictureLayer::Navmesh)
            && !costs.is_plain();
        let mut layer_paint = |pos| {
            if shows_costs { palette::cost(costs.rate_at(pos, None)) } else { layer.as_mut()?.paint(pos) }
        };
        let Some(tile_map) = subject.world.level.tile_map() else {
            let mesh = &subject.class_nav.nav.mesh;
            let sampled = CellGrid { cell_size: tile_size, ..cells };
            let positions = mesh.tiles().with_unobstructed(|tiles| {
                let polygons = tiles.floor_around(seeds.iter().copied());
                let everywhere = [Vec2::NEG_INFINITY, Vec2::INFINITY];
                polygons
                    .into_iter()
                    .flat_map(|polygon| tiles.points_in(polygon, sampled, everywhere))
                    .collect::<Vec<_>>()
            });
            let tiles =
                positions.into_iter().map(|pos| PaintedTile { pos, paint: layer_paint(pos) }).collect();
            return Self { tiles, tile_size };
        };
        let hull = &navcells.physics.hull;
        let mut tiles = Vec::new();
        for sample in cells_in_rect(IVec2::ZERO, (cells.size - 1) / stride) {
            let point = cells.center(sample * stride);
            let pos = point.extend(tile_map.floor_height(hull, point));
            let paint = match tile_map.blocker_under(&hull.with_width(2.0 * hull.skin), point) {
                Some(TileBlocker::Wall) => continue,
                Some(TileBlocker::Steep(_)) => Some(palette::STEEP),
                Some(TileBlocker::DeepWater) => Some(palette::DEEP_WATER),
                Some(TileBlocker::Fixture | TileBlocker::Hurt) => Some(palette::FIXTURE),
                Some(TileBlocker::Shallows) => Some(palette::OTHER_FLOOR),
                None => layer_paint(pos).or(tile_map.is_wet(point).then_some(palette::WATER)),
            };
            tiles.push(PaintedTile { pos, paint });
        }
        Self { tiles, tile_size }
    }

    /// Draws the panel's background, its caption and the tiles.
    pub fn draw(&self, panel: &Panel, canvas: &mut Canvas) {
        let size = panel.extent.size().truncate() * panel.scale;
        canvas.rects(vec![Rect { corner: panel.corner, size }], palette::PANEL);
        let storey =
            Aabb::from_points(self.tiles.iter().map(|tile| tile.pos).filter(|&pos| panel.is_on_storey(pos)));
        let (low, high) = (storey.min.z, storey.max.z);
        if low <= high {
            let caption = format!("height {} to {}", round_for_display(low), round_for_display(high));
            canvas.text(panel.corner - Vec2::Y * 8.0, &caption, 14.0, palette::FAINT_INK);
        }

        // A patch is a tile, or several where those are smaller than a pixel. The highest tile shows.
        let tile_size = self.tile_size * panel.scale;
        let patch_size = tile_size * (1.0 / tile_size).ceil();
        let first = self.tiles.first().map_or(panel.corner, |tile| panel.pixel(tile.pos));
        let origin = first - ((first - panel.corner) / tile_size).floor() * tile_size - tile_size / 2.0;
        let count = (size / patch_size).as_usizevec2() + 2;
        let mut patches = vec![(f64::NEG_INFINITY, None); count.x * count.y];
        let shade_range = storey.size().z.max(4.0 * panel.subject.class_nav.class().size());
        for &PaintedTile { pos, paint } in &self.tiles {
            let at = ((panel.pixel(pos) - origin) / patch_size).as_usizevec2();
            let (top, color) = &mut patches[at.y * count.x + at.x];
            if panel.is_on_storey(pos) && pos.z >= *top {
                *top = pos.z;
                *color = Some(paint.unwrap_or_else(|| palette::floor((pos.z - low) / shade_range)));
            }
            color.get_or_insert(palette::OTHER_FLOOR);
        }

        // Each run of one colour along a row is one rectangle.
        let patch_corner = |x: usize, y: usize| (origin + Vec2::new(x as f64, y as f64) * patch_size).round();
        let mut runs = BTreeMap::<_, Vec<_>>::new();
        for (y, row) in patches.chunks(count.x).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|(_, a), (_, b)| a == b) {
                let corner = patch_corner(x, y);
                x += run.len();
                if let (_, Some(color)) = run[0] {
                    runs.entry(color)
                        .or_default()
                        .push(Rect { corner, size: patch_corner(x, y + 1) - corner });
                }
            }
        }
        for (color, rects) in runs {
            canvas.rects(rects, color);
        }
    }
}
