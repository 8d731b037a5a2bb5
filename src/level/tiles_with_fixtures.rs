//! Fixtures on a level of tiles or terrain, which has no solids of its own to hold them.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::collision::Collision;
use super::contents::Contents;
use super::faces::FaceVisitor;
use super::hull::Hull;
use super::solids::{Solid, Solids};
use super::spans::Spans;
use super::tile_map::{self, TileBlocker, TileMap};
use crate::geometry::{Aabb, CellGrid, Contact, Vec2, Vec3};

/// In tiles, how far a fixture may reach into a tile without taking it up.
const TOLERANCE: f64 = 1e-6;

/// To routes, which take every mover to be at rest, each tile that a fixture takes up is a wall. A body that goes by
/// where the movers are now meets only those.
pub struct TilesWithFixtures {
    ground: Arc<dyn Collision>,
    solids: Solids,
    /// The contents of the fixtures in each tile that has any.
    taken: FxHashMap<IVec2, Contents>,
    /// The blocked tiles that a platform passes over. They are pits, so that its riders are not stopped.
    pits: FxHashSet<IVec2>,
}

impl TilesWithFixtures {
    /// `ground` must have a tile map. `tracks` are the boxes that platforms pass through.
    pub fn new(ground: Arc<dyn Collision>, solids: Vec<Solid>, tracks: &[Aabb]) -> Self {
        let tiles = ground.tile_map().expect("the ground is of tiles").tiles();
        let margin = TOLERANCE * tiles.cell_size;
        let map = ground.bounds();
        let under = |Aabb { min, max }: Aabb| {
            tiles.overlapping_box(min.max(map.min).truncate() + margin, max.min(map.max).truncate() - margin)
        };
        let mut taken = FxHashMap::default();
        for solid in &solids {
            for tile in under(solid.bounds()) {
                *taken.entry(tile).or_insert(Contents::empty()) |= solid.contents;
            }
        }
        let pits = tracks.iter().copied().flat_map(under).collect();
        Self { ground, solids: Solids::new(solids), taken, pits }
    }

    fn map(&self) -> &dyn TileMap {
        self.ground.tile_map().expect("the ground is of tiles")
    }

    fn is_pit(&self, hull: &Hull, tile: IVec2) -> bool {
        self.pits.contains(&tile) && !hull.stopped_by.contains(Contents::MOVER)
    }
}

impl TileMap for TilesWithFixtures {
    fn tiles(&self) -> CellGrid {
        self.map().tiles()
    }

    fn navcell_size(&self) -> f64 {
        self.map().navcell_size()
    }

    fn blocker(&self, hull: &Hull, tile: IVec2) -> Option<TileBlocker> {
        let taken = self.taken.get(&tile).filter(|_| hull.stopped_by.contains(Contents::MOVER));
        match taken.map_or(Contents::empty(), |&contents| contents - hull.braves) {
            contents if contents.is_empty() => {
                self.map().blocker(hull, tile).filter(|_| !self.is_pit(hull, tile))
            }
            Contents::HURTING => Some(TileBlocker::Hurt),
            _ => Some(TileBlocker::Fixture),
        }
    }

    fn floor_height(&self, hull: &Hull, point: Vec2) -> f64 {
        self.map().floor_height(hull, point)
    }

    fn sweep_ground(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        let is_over_pit = self.is_pit(hull, self.tiles().cell_at(feet.truncate()));
        self.map().sweep_ground(hull, feet, motion).filter(|_| !is_over_pit)
    }

    fn is_wet(&self, point: Vec2) -> bool {
        self.map().is_wet(point)
    }
}

impl Collision for TilesWithFixtures {
    fn bounds(&self) -> Aabb {
        self.ground.bounds()
    }

    fn fingerprint(&self) -> u64 {
        self.ground.fingerprint() ^ self.solids.fingerprint()
    }

    fn sweep(&self, hull: &Hull, feet: Vec3, motion: Vec3) -> Option<Contact> {
        tile_map::sweep(self, hull, feet, motion)
    }

    fn fits(&self, hull: &Hull, feet: Vec3) -> bool {
        tile_map::fits(self, hull, feet)
    }

    fn hazards(&self, hull: &Hull, feet: Vec3) -> Contents {
        self.solids.hazards(hull, feet)
    }

    fn raycast(&self, from: Vec3, to: Vec3) -> Option<Contact> {
        self.ground.raycast(from, to)
    }

    fn rasterize(&self, hull: &Hull, spans: &mut Spans) {
        tile_map::rasterize(self, hull, spans);
    }

    fn faces(&self, visit: FaceVisitor) {
        self.ground.faces(visit);
        self.solids.faces(visit);
    }

    fn tile_map(&self) -> Option<&dyn TileMap> {
        Some(self)
    }
}
