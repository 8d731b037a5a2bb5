//! The mesh's polygons, built a tile at a time as they are first asked for.

use std::sync::OnceLock;

use glam::IVec2;
use rayon::prelude::*;

use super::layer::{Layer, build_layers};
use super::polygons::{Across, Polygon, TilePolygons};
use super::portals::{PolygonId, Portal, TilePortals, TileView};
use super::tiling::Tiling;
use crate::body::Physics;
use crate::geometry::{CARDINALS, Vec2, Vec3};
use crate::level::Obstruction;
use crate::nav::tile_table::TileTable;

/// Each stage is made from the one before. None uses rayon, whose worker could steal a task that waits for it.
#[derive(Default)]
struct Tile {
    layers: OnceLock<Vec<Layer>>,
    plain: OnceLock<TilePolygons>,
    /// `None` if no obstruction touches the plain polygons.
    recut: OnceLock<Option<TilePolygons>>,
    portals: OnceLock<TilePortals>,
}

pub struct Tiles {
    pub physics: Physics,
    pub tiling: Tiling,
    table: TileTable<Tile>,
}

impl Tiles {
    pub fn new(physics: Physics) -> Self {
        let tiling = Tiling::new(&physics);
        Self { physics, tiling, table: TileTable::new(tiling.size) }
    }

    /// Lends `action` these tiles as they would be with no obstructions.
    pub fn with_unobstructed<T>(&self, action: impl FnOnce(&Self) -> T) -> T {
        if self.physics.level.obstructions().is_empty() {
            action(self)
        } else {
            action(&Self::new(self.physics.unobstructed()))
        }
    }

    /// Builds those of some tiles that are not yet built, on all threads.
    pub fn build(&self, tiles: impl Iterator<Item = IVec2>) {
        let missing: Vec<_> = tiles.filter(|&tile| self.table.get(tile).layers.get().is_none()).collect();
        missing.par_iter().for_each(|&tile| {
            self.polygons(tile);
        });
    }

    #[inline]
    pub fn layers(&self, tile: IVec2) -> &[Layer] {
        self.table.get(tile).layers.get_or_init(|| build_layers(&self.physics, self.tiling.lattice(tile)))
    }

    #[inline]
    pub fn polygons(&self, tile: IVec2) -> &TilePolygons {
        let plain = self.plain_polygons(tile);
        let recut = || plain.recut(self.layers(tile), &self.physics, self.tiling.lattice(tile));
        self.table.get(tile).recut.get_or_init(recut).as_ref().unwrap_or(plain)
    }

    /// The polygons with no obstructions. A [`PolygonId`] does not name these.
    #[inline]
    pub fn plain_polygons(&self, tile: IVec2) -> &TilePolygons {
        let build = || TilePolygons::plain(self.layers(tile), self.tiling.lattice(tile));
        self.table.get(tile).plain.get_or_init(build)
    }

    /// Of the [`Self::plain_polygons`], one on the same island as a present polygon. Rounding may leave a sliver with none.
    #[inline]
    pub fn plain_polygon(&self, id: PolygonId) -> Option<PolygonId> {
        if id.is_spot() || std::ptr::eq(self.polygons(id.tile()), self.plain_polygons(id.tile())) {
            return Some(id);
        }
        let index = self.plain_polygons(id.tile()).find(self.polygon(id).layer as usize, self.center(id))?;
        Some(PolygonId::new(id.tile(), index))
    }

    #[inline]
    pub fn portals(&self, id: PolygonId) -> &[Portal] {
        if id.is_spot() {
            return &[];
        }
        let known = self.table.get(id.tile()).portals.get();
        known.unwrap_or_else(|| self.find_portals(id.tile())).of(id.index())
    }

    pub fn ids_in(&self, tile: IVec2) -> impl Iterator<Item = PolygonId> + use<> {
        (0..self.polygons(tile).polygons.len() as u32).map(move |index| PolygonId::new(tile, index))
    }

    #[inline]
    pub fn polygon(&self, id: PolygonId) -> &Polygon {
        &self.polygons(id.tile()).polygons[id.index()]
    }

    /// The tiles from which a leap may end in this one.
    pub fn within_a_leap(&self, tile: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let class = &self.physics.class;
        let reach = class.leap_range() + 4.0 * class.size();
        let [min, max] = self.tiling.bounds(tile);
        self.tiling.overlapping([min - reach, max + reach])
    }

    /// Anticlockwise.
    #[inline]
    pub fn corners(&self, id: PolygonId) -> &[Vec2] {
        let tile = self.polygons(id.tile());
        tile.corners(&tile.polygons[id.index()])
    }

    /// The edges beyond which there is no floor, with the polygon on their left. Those on a seam are left out.
    pub fn solid_edges(&self, id: PolygonId) -> impl Iterator<Item = [Vec2; 2]> {
        let edges = self.polygons(id.tile()).edges(self.polygon(id));
        edges.filter(|&(_, across)| across == Across::Nothing).map(|(ends, _)| ends)
    }

    /// The mean of a polygon's corners, which is inside it.
    #[inline]
    pub fn center(&self, id: PolygonId) -> Vec2 {
        let corners = self.corners(id);
        corners.iter().sum::<Vec2>() / corners.len() as f64
    }

    #[inline]
    pub fn layer(&self, id: PolygonId) -> &Layer {
        &self.layers(id.tile())[self.polygon(id).layer as usize]
    }

    /// The height of the feet at a point of a polygon.
    #[inline]
    pub fn height(&self, id: PolygonId, point: Vec2) -> f64 {
        let layer = self.layer(id);
        layer.height(&self.physics, point).unwrap_or(layer.height_range.start)
    }

    /// A point of a polygon, near enough in height to tell which floor it is on.
    #[inline]
    pub fn roughly_on(&self, id: PolygonId, point: Vec2) -> Vec3 {
        point.extend(self.layer(id).rough_height(&self.physics, point).height)
    }

    /// Forgets the polygons under an obstruction that has come or gone, and gives their tiles.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) -> Vec<IVec2> {
        let touched: Vec<_> =
            self.tiling.overlapping(changed.footprint.bounds(self.physics.class.size())).collect();
        for &tile in &touched {
            if let Some(own) = self.table.get_mut(tile) {
                own.recut.take();
            }
            for side in CARDINALS.into_iter().chain([IVec2::ZERO]) {
                if self.tiling.contains(tile + side)
                    && let Some(beside) = self.table.get_mut(tile + side)
                {
                    beside.portals.take();
                }
            }
        }
        touched
    }

    #[cold]
    fn find_portals(&self, tile: IVec2) -> &TilePortals {
        let beside =
            || CARDINALS.into_iter().map(|side| tile + side).filter(|&other| self.tiling.contains(other));
        self.build(beside());
        let view = |tile| TileView { tile, layers: self.layers(tile), polygons: self.polygons(tile) };
        self.table.get(tile).portals.get_or_init(|| {
            TilePortals::new(
                view(tile),
                &beside().map(view).collect::<Vec<_>>(),
                &self.physics,
                self.tiling.unit,
            )
        })
    }
}
