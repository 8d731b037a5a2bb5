//! The floor to which nothing leads from the spawns, such as roofs and closed rooms. It is found once, on the level as
//! it was built. An obstruction only takes ways away, so what is cut off stays so.

use std::collections::BTreeMap;
use std::sync::Arc;

use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;
use petgraph::visit::Dfs;
use rustc_hash::FxHashMap;

use super::closure::Closure;
use super::islands::Islands;
use super::links::Network;
use super::portals::PolygonId;
use super::tiles::Tiles;

/// For each plain polygon that is cut off, an area round it into which no way leads.
pub struct CutOffFloor(FxHashMap<PolygonId, Arc<Closure>>);

impl CutOffFloor {
    /// The network must have no obstructions or paint. This proves every link.
    pub fn new(network: &Network) -> Self {
        let tiles = &network.tiles;
        let (islands, links) = link_islands(network);

        let mut flood = Dfs::empty(&links);
        let main_floor = tiles.floor_around(tiles.physics.spawn_spots());
        flood.stack.extend(main_floor.into_iter().filter_map(|polygon| islands.of(polygon)));
        while flood.next(&links).is_some() {}
        let is_cut_off = |island: &u32| !flood.discovered.contains(island);

        let mut areas = UnionFind::new(islands.all().len());
        for (from, to, ()) in links.all_edges().filter(|(_, to, ())| is_cut_off(to)) {
            areas.union(from, to);
        }
        let mut polygons_by_area = BTreeMap::<_, Vec<_>>::new();
        for island in (0..islands.all().len() as u32).filter(is_cut_off) {
            polygons_by_area
                .entry(areas.find_mut(island))
                .or_default()
                .extend(&islands.all()[island as usize]);
        }
        let mut table = FxHashMap::default();
        for polygons in polygons_by_area.into_values() {
            let closure = Arc::new(Closure::of_plain_polygons(tiles, &polygons));
            table.extend(polygons.into_iter().map(|polygon| (polygon, closure.clone())));
        }
        Self(table)
    }

    /// All that may lead to a polygon, if the polygon is cut off.
    #[inline]
    pub fn closure_of(&self, tiles: &Tiles, polygon: PolygonId) -> Option<&Arc<Closure>> {
        self.0.get(&tiles.plain_polygon(polygon)?)
    }
}

/// Every island, each spot in deep water being one; and the links between them that a body can take.
fn link_islands(network: &Network) -> (Islands, DiGraphMap<u32, ()>) {
    let tiles = &network.tiles;
    let mut islands = Islands::default();
    let mut links = DiGraphMap::new();
    let spots = (0..network.fixtures().spots.len() as u32).map(PolygonId::spot);
    for polygon in tiles.tiling.all().flat_map(|tile| tiles.ids_in(tile)).chain(spots) {
        let island = islands.add(tiles, polygon, |_| true);
        for (number, link) in (0..).zip(network.links_from(polygon)) {
            if let Some(landing) =
                link.crossing(&tiles.physics).and_then(|_| network.landing(polygon, number))
            {
                links.add_edge(island, islands.add(tiles, landing.polygon, |_| true), ());
            }
        }
    }
    (islands, links)
}
