//! Sectors, the portals between them, and the graph of portal nodes with its true costs.
//!
//! Each zone is cut into square blocks, and a sector is a connected component of one. A portal is a run of
//! cells of one cost along which two blocks meet, and its nodes are the few cells at which searches cross it.
//! All of this is computed when it is first needed, and serves every field.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::entrances::{Entrance, NodeId, costs_between};
use super::integration::{AREA, BLOCK_SIDE, CostField, index, offset};
use crate::geometry::{CARDINALS, NEIGHBORS, cells_in_rect, cells_in_word};
use crate::nav::grid::zones::{Cell, CostedZones, Layer, Zones};

/// The nodes of a portal are at most this many cells apart.
const NODE_SPACING: usize = 8;
/// Of a larger grid, only the sectors that fields come to are built.
const MAX_PREPARED_CELLS: usize = 1 << 22;
const NO_COMPONENT: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectorId {
    /// The first cell of the sector's block.
    pub origin: Cell,
    component: u8,
}

impl SectorId {
    pub fn block_contains(self, cell: Cell) -> bool {
        block_origin(cell) == self.origin
    }

    pub fn cell(self, index: usize) -> Cell {
        Cell { at: self.origin.at + offset(index), ..self.origin }
    }
}

/// The nodes that lead to one node through one sector, each with what that costs.
pub struct InEdges {
    pub sector: SectorId,
    pub from: Vec<(NodeId, f64)>,
}

struct Block {
    /// The connected component that each cell is in.
    components: [u8; AREA],
    /// By component.
    entrances: Vec<Vec<Entrance>>,
}

#[derive(Default)]
pub struct Sectors {
    blocks: FxHashMap<Cell, Box<Block>>,
    node_ids: FxHashMap<Cell, NodeId>,
    /// This list and the next two are indexed by node.
    cells: Vec<Cell>,
    in_edges: Vec<Vec<InEdges>>,
    /// Whether a node has the edges through all its sectors yet.
    is_linked: Vec<bool>,
}

fn block_origin(cell: Cell) -> Cell {
    Cell { at: cell.at & !(BLOCK_SIDE - 1), ..cell }
}

impl Sectors {
    /// The sector of a free cell.
    pub fn get_or_build(&mut self, zones: &CostedZones, cell: Cell) -> SectorId {
        let origin = block_origin(cell);
        if !self.blocks.contains_key(&origin) {
            let block = self.build_block(zones, origin);
            self.blocks.insert(origin, block);
        }
        SectorId { origin, component: self.blocks[&origin].components[index(cell.at)] }
    }

    /// Builds every sector and links every node, unless there are more than is worth the memory.
    pub fn build_all(&mut self, zones: &CostedZones) {
        if zones.all().iter().map(|zone| zone.area()).sum::<usize>() > MAX_PREPARED_CELLS {
            return;
        }
        for (number, zone) in (0..).zip(zones.all()) {
            for at in zone.cells(Layer::Free) {
                self.get_or_build(zones, Cell { zone: number, at });
            }
        }
        for node in 0..self.cells.len() as NodeId {
            self.link(zones, node);
        }
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> Option<SectorId> {
        let origin = block_origin(cell);
        Some(SectorId { origin, component: self.blocks.get(&origin)?.components[index(cell.at)] })
    }

    pub fn entrances(&self, sector: SectorId) -> &[Entrance] {
        &self.blocks[&sector.origin].entrances[usize::from(sector.component)]
    }

    #[inline]
    pub fn cell(&self, node: NodeId) -> Cell {
        self.cells[node as usize]
    }

    pub fn cost_field(&self, zones: &CostedZones, sector: SectorId) -> CostField {
        let components = &self.blocks[&sector.origin].components;
        let mut costs =
            components.map(|component| if component == sector.component { 1.0 } else { f64::INFINITY });
        if !zones.costs.is_uniform() {
            for index in (0..AREA).filter(|&index| components[index] == sector.component) {
                costs[index] = zones.costs.of(sector.cell(index));
            }
        }
        CostField(costs)
    }

    /// Makes sure that [`Self::in_edges`] is complete for a node.
    #[inline]
    pub fn link(&mut self, zones: &CostedZones, node: NodeId) {
        if self.is_linked[node as usize] {
            return;
        }
        self.is_linked[node as usize] = true;
        let cell = self.cell(node);
        for near in CARDINALS.into_iter().filter_map(|side| zones.step(Layer::Free, cell, side)).chain([cell])
        {
            let sector = self.get_or_build(zones, near);
            let is_new = self.in_edges(node).iter().all(|known| known.sector != sector);
            if is_new && self.entrances(sector).iter().any(|entrance| entrance.node == node) {
                self.add_edges(zones, sector);
            }
        }
        self.in_edges[node as usize]
            .sort_by_key(|edges| (edges.sector.origin.sort_key(), edges.sector.component));
    }

    /// Adds the edges between a sector's nodes.
    fn add_edges(&mut self, zones: &CostedZones, sector: SectorId) {
        let entrances = &self.blocks[&sector.origin].entrances[usize::from(sector.component)];
        let node_costs: Vec<_> =
            entrances.iter().map(|entrance| zones.costs.of(self.cell(entrance.node))).collect();
        let rows = costs_between(&self.cost_field(zones, sector), entrances, &node_costs);
        for (own, row) in entrances.iter().zip(rows) {
            let mut from: Vec<_> = entrances.iter().map(|entrance| entrance.node).zip(row).collect();
            from.retain(|&(node, _)| node != own.node);
            self.in_edges[own.node as usize].push(InEdges { sector, from });
        }
    }

    #[inline]
    pub fn in_edges(&self, node: NodeId) -> &[InEdges] {
        &self.in_edges[node as usize]
    }

    /// Drops the blocks that a change in a rectangle may affect. Returns the blocks' bounds and their nodes.
    pub fn invalidate(&mut self, zones: &Zones, [low, high]: [IVec2; 2]) -> ([IVec2; 2], Vec<NodeId>) {
        let [low, high] = [(low - 1) & !(BLOCK_SIDE - 1), (high + 1) | (BLOCK_SIDE - 1)];
        let mut nodes = Vec::new();
        for zone in zones.overlapping(low, high) {
            for at in cells_in_rect(low / BLOCK_SIDE, (high - BLOCK_SIDE + 1) / BLOCK_SIDE) {
                if let Some(block) = self.blocks.remove(&Cell { zone, at: at * BLOCK_SIDE }) {
                    nodes.extend(block.entrances.iter().flatten().map(|entrance| entrance.node));
                }
            }
        }
        for &node in &nodes {
            self.in_edges[node as usize].retain(|edges| self.blocks.contains_key(&edges.sector.origin));
            self.is_linked[node as usize] = false;
        }
        ([low, high], nodes)
    }

    fn build_block(&mut self, zones: &CostedZones, origin: Cell) -> Box<Block> {
        let (components, count) = label_components(zones, origin);
        let mut block = Block { components, entrances: (0..count).map(|_| Vec::new()).collect() };
        for [own, other] in CARDINALS.into_iter().flat_map(|side| crossings(zones, origin, side)) {
            // The block on the other side has to choose the same cell.
            let cell = if own.sort_key() < other.sort_key() { own } else { other };
            let node = self.node_at(cell);
            let component = components[index(own.at)];
            let step = |direction: IVec2| {
                let next = zones.neighbor(Layer::Free, cell, direction)?;
                let is_inside = block_origin(next) == origin && components[index(next.at)] == component;
                let cost = |side| zones.step(Layer::Free, cell, side).map(|side| zones.costs.of(side));
                let is_uniform = || {
                    [direction.with_x(0), direction.with_y(0)].map(cost) == [Some(zones.costs.of(next)); 2]
                };
                (is_inside && (direction.x * direction.y == 0 || is_uniform()))
                    .then(|| (index(next.at), direction.as_dvec2().length()))
            };
            let entrances = &mut block.entrances[usize::from(component)];
            if entrances.iter().all(|entrance| entrance.node != node) {
                let steps = if cell == own {
                    vec![(index(own.at), 0.0)]
                } else {
                    NEIGHBORS.into_iter().filter_map(step).collect()
                };
                entrances.push(Entrance { node, steps });
            }
        }
        Box::new(block)
    }

    fn node_at(&mut self, cell: Cell) -> NodeId {
        *self.node_ids.entry(cell).or_insert_with(|| {
            self.cells.push(cell);
            self.in_edges.push(Vec::new());
            self.is_linked.push(false);
            self.cells.len() as NodeId - 1
        })
    }
}

/// The connected component of each free cell of a block, and how many components there are.
fn label_components(zones: &Zones, origin: Cell) -> ([u8; AREA], u8) {
    const ROWS: usize = BLOCK_SIDE as usize;
    let zone = zones.zone(origin);
    let mut components = [NO_COMPONENT; AREA];
    let mut count = 0;
    let row =
        |y: usize| zone.bits(Layer::Free).bits_from(origin.at - zone.origin + IVec2::Y * y as i32) as u16;
    let mut unlabelled: [u16; ROWS] = std::array::from_fn(row);
    while let Some(first) = unlabelled.iter().position(|&row| row != 0) {
        let mut component = [0; ROWS + 2];
        component[first + 1] = 1 << unlabelled[first].trailing_zeros();
        let mut grow = |y: usize| {
            let own = component[y + 1];
            component[y + 1] = (component[y] | component[y + 2] | own | own << 1 | own >> 1) & unlabelled[y];
            component[y + 1] != own
        };
        // Flood fills a row at a time, down and then up, until no row grows.
        while (0..ROWS).chain((0..ROWS).rev()).filter(|&y| grow(y)).count() > 0 {}
        for y in 0..ROWS {
            unlabelled[y] &= !component[y + 1];
            for at in cells_in_word(component[y + 1].into(), 0, y as i32) {
                components[index(at)] = count;
            }
        }
        count += 1;
    }
    (components, count)
}

/// The steps towards one side by which searches leave a block: at the ends of each portal, and a few between.
fn crossings(zones: &CostedZones, origin: Cell, side: IVec2) -> Vec<[Cell; 2]> {
    let along = side.perp().abs();
    let [mut low, mut high] = [origin.at, origin.at + BLOCK_SIDE - 1];
    if !zones.zone(origin).has_seams {
        // Only the cells on that side of the block can lead out of it.
        low += side.max(IVec2::ZERO) * (BLOCK_SIDE - 1);
        high += side.min(IVec2::ZERO) * (BLOCK_SIDE - 1);
    }
    let step = |cell: Cell| Some([cell, zones.step(Layer::Free, cell, side)?]);
    let own =
        cells_in_rect(low, high).map(|at| Cell { at, ..origin }).filter(|&cell| zones.has(Layer::Free, cell));
    let mut steps: Vec<_> = own.filter_map(step).filter(|&[_, next]| block_origin(next) != origin).collect();
    steps.sort_by_key(|[cell, _]| (cell.at.dot(side), cell.at.dot(along)));
    let costs = |step: &[Cell; 2]| step.map(|cell| zones.costs.of(cell));
    let continues = |a: &[Cell; 2], b: &[Cell; 2]| {
        b[0].at - a[0].at == along && a[1].zone == b[1].zone && costs(a) == costs(b)
    };
    let nodes = |portal: &[[Cell; 2]]| {
        let last = portal.len() - 1;
        let gaps = last.div_ceil(NODE_SPACING);
        (0..=gaps).map(|node| portal[node * last / gaps.max(1)]).collect::<Vec<_>>()
    };
    steps.chunk_by(continues).flat_map(nodes).collect()
}
