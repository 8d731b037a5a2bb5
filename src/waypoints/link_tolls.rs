//! What each link of a graph pays for paint and layers, and whether it passes an avoided spot. Each is worked out when a search first
//! comes to the link, and kept until the ground there changes.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use lru::LruCache;
use petgraph::stable_graph::EdgeIndex;
use petgraph::visit::EdgeIndexable;
use smallvec::SmallVec;

use super::graph::Graph;
use super::link_bounds::LinkBounds;
use super::waypoint::WaypointId;
use crate::body::{Leg, Physics};
use crate::geometry::{Vec2, Vec3};
use crate::level::CostLayer;
use crate::nav::costs::Costs;
use crate::nav::mesh::Tiles;

const MAX_TABLES: NonZeroUsize = NonZeroUsize::new(32).unwrap();
/// The key of the paint's table. No layer has it.
const PAINT: u64 = 0;
/// The bits of a NaN, which no toll is.
const UNKNOWN: u32 = u32::MAX;

/// For each link, the bits of its [`Tiles::excess`] under one layer at full strength.
type Table = Arc<[AtomicU32]>;

/// By the layer's key, with the layer's revision that each holds for.
pub struct TollTables(LruCache<u64, (u64, Table)>);

impl Default for TollTables {
    fn default() -> Self {
        Self(LruCache::sparse(MAX_TABLES))
    }
}

impl TollTables {
    pub fn paint_changed(
        &mut self,
        physics: &Physics,
        graph: &Graph,
        links: &mut LinkBounds,
        area: [Vec2; 2],
    ) {
        if let Some((_, table)) = self.0.peek(&PAINT) {
            forget(table, links.overlapping(physics, graph, area));
        }
    }

    pub fn tolls<'a>(
        &mut self,
        tiles: &'a Tiles,
        graph: &'a Graph,
        links: &mut LinkBounds,
        costs: &Costs<'a>,
        terminals: impl Iterator<Item = WaypointId>,
    ) -> LinkTolls<'a> {
        let mut table_of = |layer: Option<&CostLayer>| {
            let (key, revision) = layer.map_or((PAINT, 0), |layer| (layer.key, layer.revision));
            let blank = || (0..graph.network().edge_bound()).map(|_| AtomicU32::new(UNKNOWN)).collect();
            let (known, table) = self.0.get_or_insert_mut(key, || (revision, blank()));
            if let Some(layer) = layer.filter(|_| *known != revision) {
                match layer.changes_since(std::mem::replace(known, revision)) {
                    Some(changes) => {
                        changes.for_each(|area| forget(table, links.overlapping(&tiles.physics, graph, area)))
                    }
                    None => *table = blank(),
                }
            }
            table.clone()
        };
        let mut sources = SmallVec::new();
        for (faded, mut alone) in costs.each() {
            let strength =
                alone.layers.first_mut().map_or(1.0, |(_, strength)| std::mem::replace(strength, 1.0));
            if !alone.is_plain() {
                sources.push((table_of(faded.map(|(layer, _)| &**layer)), strength, alone));
            }
        }
        let avoided = costs.avoided.as_deref().map(|layer| (table_of(Some(layer)), costs.clone()));
        let terminals = terminals.filter(|_| avoided.is_some()).map(|id| graph.pos(id)).collect();
        LinkTolls { tiles, graph, sources, avoided, terminals, min_rate: costs.min_rate() }
    }
}

fn forget(table: &Table, links: impl Iterator<Item = EdgeIndex>) {
    for link in links {
        table[link.index()].store(UNKNOWN, Ordering::Relaxed);
    }
}

/// One search's view of the tables.
pub struct LinkTolls<'a> {
    tiles: &'a Tiles,
    graph: &'a Graph,
    /// Each table, its layer's strength, and the costs that fill it.
    sources: SmallVec<[(Table, f64, Costs<'a>); 4]>,
    avoided: Option<(Table, Costs<'a>)>,
    /// Where the chain may start and end, if anything is avoided.
    terminals: Vec<Vec3>,
    /// No link's rate is less.
    pub min_rate: f64,
}

impl LinkTolls<'_> {
    /// What a link's cost is multiplied by. `None` if it passes an avoided spot.
    #[inline]
    pub fn rate(&self, link: EdgeIndex) -> Option<f64> {
        if let Some((table, costs)) = &self.avoided {
            let passes = |leg: &Leg, ends| self.tiles.passes_avoided(costs, leg, ends);
            // Only a chain's own ends may be near an avoided spot.
            let ends = |leg: &Leg| {
                [leg.from, leg.to].map(|end| if self.terminals.contains(&end) { end } else { Vec3::INFINITY })
            };
            if self.look_up(table, link, |leg| f64::from(passes(leg, [Vec3::INFINITY; 2]))) > 0.0
                && let leg = self.graph.leg(link)
                && passes(&leg, ends(&leg))
            {
                return None;
            }
        }
        let mut rate = 1.0;
        for (table, strength, costs) in &self.sources {
            rate += strength * self.look_up(table, link, |leg| self.tiles.excess_under(costs, leg));
        }
        Some(rate)
    }

    #[inline]
    fn look_up(&self, table: &Table, link: EdgeIndex, work_out: impl FnOnce(&Leg) -> f64) -> f64 {
        let mut bits = table[link.index()].load(Ordering::Relaxed);
        if bits == UNKNOWN {
            bits = (work_out(&self.graph.leg(link)) as f32).to_bits();
            table[link.index()].store(bits, Ordering::Relaxed);
        }
        f32::from_bits(bits).into()
    }
}
