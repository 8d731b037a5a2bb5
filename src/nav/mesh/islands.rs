//! Islands, which are sets of polygons that walks join; and random points on the floor.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::portals::PolygonId;
use super::tiles::Tiles;
use crate::geometry::{CellGrid, Vec2, Vec3, edges_of};

/// Some polygons, sorted into islands. Islands are numbered from 0, in the order in which they were added.
#[derive(Default)]
pub struct Islands {
    island_of: FxHashMap<PolygonId, u32>,
    members: Vec<Vec<PolygonId>>,
}

impl Islands {
    /// Every island of the level. This builds the whole mesh.
    pub fn whole(tiles: &Tiles) -> Self {
        tiles.build(tiles.tiling.all());
        let mut islands = Self::default();
        for polygon in tiles.tiling.all().flat_map(|tile| tiles.ids_in(tile)) {
            islands.add(tiles, polygon, |_| true);
        }
        islands
    }

    /// The number of a polygon's island. A new island takes in the polygons that `is_wanted` and that walks
    /// over such polygons lead to.
    pub fn add(&mut self, tiles: &Tiles, seed: PolygonId, is_wanted: impl Fn(PolygonId) -> bool) -> u32 {
        if let Some(island) = self.of(seed) {
            return island;
        }
        let island = self.members.len() as u32;
        self.island_of.insert(seed, island);
        let mut members = vec![seed];
        let mut next = 0;
        while let Some(&polygon) = members.get(next) {
            for portal in tiles.portals(polygon) {
                if !self.island_of.contains_key(&portal.to) && is_wanted(portal.to) {
                    self.island_of.insert(portal.to, island);
                    members.push(portal.to);
                }
            }
            next += 1;
        }
        self.members.push(members);
        island
    }

    pub fn of(&self, polygon: PolygonId) -> Option<u32> {
        self.island_of.get(&polygon).copied()
    }

    /// Each island's polygons.
    pub fn all(&self) -> &[Vec<PolygonId>] {
        &self.members
    }
}

impl Tiles {
    /// The polygons that walks join to some standing spots. With none on the mesh, those of the largest island.
    pub fn floor_around(&self, seeds: impl IntoIterator<Item = Vec3>) -> Vec<PolygonId> {
        let mut islands = Islands::default();
        for seed in seeds.into_iter().filter_map(|feet| self.locate(feet)) {
            islands.add(self, seed.polygon, |_| true);
        }
        if !islands.members.is_empty() {
            return islands.members.concat();
        }
        let area = |island: &Vec<PolygonId>| island.iter().map(|&polygon| self.area(polygon)).sum::<f64>();
        Islands::whole(self)
            .members
            .into_iter()
            .max_by_key(|island| area(island).to_bits())
            .unwrap_or_default()
    }

    /// The area of a polygon's island, or `enough` if that is less.
    pub fn island_area(&self, polygon: PolygonId, enough: f64) -> f64 {
        let mut seen = FxHashSet::from_iter([polygon]);
        let mut pending = vec![polygon];
        let mut area = 0.0;
        while area < enough
            && let Some(polygon) = pending.pop()
        {
            area += self.area(polygon);
            pending
                .extend(self.portals(polygon).iter().map(|portal| portal.to).filter(|&to| seen.insert(to)));
        }
        area.min(enough)
    }

    /// Seen from above.
    pub fn area(&self, polygon: PolygonId) -> f64 {
        let corners = self.corners(polygon);
        edges_of(corners).map(|[a, b]| (a - corners[0]).perp_dot(b - corners[0])).sum::<f64>().max(0.0) / 2.0
    }

    /// The centers of a grid's cells that are in both a polygon and a box, on the floor.
    pub fn points_in(
        &self,
        polygon: PolygonId,
        cells: CellGrid,
        [min, max]: [Vec2; 2],
    ) -> impl Iterator<Item = Vec3> {
        let bounds = self.polygon(polygon).bounds;
        let inside = cells.centers_in(self.corners(polygon), [min.max(bounds[0]), max.min(bounds[1])]);
        inside.map(move |point| point.extend(self.height(polygon, point)))
    }
}

/// Picks points evenly from some polygons. It keeps no ids, so it outlasts a change to the mesh.
#[derive(Default)]
pub struct FloorSampler {
    /// Each triangle, its tile and layer, and the area of all the triangles up to and including it.
    triangles: Vec<([Vec2; 3], (IVec2, u32), f64)>,
}

impl FloorSampler {
    pub fn new(tiles: &Tiles, polygons: impl IntoIterator<Item = PolygonId>) -> Self {
        let mut triangles = Vec::new();
        let mut total = 0.0;
        for polygon in polygons {
            let corners = tiles.corners(polygon);
            for &[b, c] in corners[1..].array_windows() {
                total += (b - corners[0]).perp_dot(c - corners[0]) / 2.0;
                triangles.push(([corners[0], b, c], (polygon.tile(), tiles.polygon(polygon).layer), total));
            }
        }
        Self { triangles }
    }

    pub fn sample(&self, tiles: &Tiles, random: &mut fastrand::Rng) -> Option<Vec3> {
        let wanted = random.f64() * self.triangles.last()?.2;
        let ([a, b, c], (tile, layer), _) =
            self.triangles[self.triangles.partition_point(|it| it.2 < wanted)];
        let point = a.lerp(b.lerp(c, random.f64()), random.f64().sqrt());
        Some(point.extend(tiles.layers(tile)[layer as usize].height(&tiles.physics, point)?))
    }
}
