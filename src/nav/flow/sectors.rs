//! Sectors, the portals between them, and the true costs from gate to gate.
//!
//! Each zone is cut into square blocks, and a sector is a connected part of one. A portal is a run
//! of cells of one cost along which two blocks meet, and its gates are the few at which searches cross it.
//! All of it is worked out when it is first needed, and serves every field.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::integration::{AREA, Prices, index, offset};
use super::spans;
use crate::geometry::{NEIGHBOURS, SIDES, between, cells_of};
use crate::nav::grid::zones::{Cell, Layer, Zones};

/// Cells to the side of a block.
pub const SIDE: i32 = 16;
/// The gates of a portal are at most this many cells apart.
const GATE_SPACING: usize = 8;
const NO_PART: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectorId {
    /// Its block's first cell.
    pub corner: Cell,
    part: u8,
}

impl SectorId {
    /// Whether a cell is in its block.
    pub fn may_hold(self, cell: Cell) -> bool {
        corner_of(cell) == self.corner
    }

    pub fn cell(self, index: usize) -> Cell {
        Cell { at: self.corner.at + offset(index), ..self.corner }
    }
}

/// Ids depend on the order in which blocks were first visited, so they never settle a tie.
pub type GateId = u32;

/// A gate as one of its sectors has it. The gate's cell may lie just outside.
pub struct Port {
    pub gate: GateId,
    /// The sector's cells that are at most one step from it, with the length of that step.
    pub steps: Vec<(usize, f64)>,
}

impl Port {
    pub fn seeds(&self, prices: &Prices, total: f64) -> impl Iterator<Item = (usize, f64)> {
        self.steps.iter().map(move |&(index, length)| (index, total + length * prices.0[index]))
    }

    /// The cell by which a way from the gate, which costs `price`, enters; and the way's total.
    pub fn entry(&self, total_at: impl Fn(usize) -> f64, price: f64) -> (usize, f64) {
        let ways = self.steps.iter().map(|&(index, length)| (index, total_at(index) + length * price));
        ways.fold((0, f64::INFINITY), |best, way| if way.1 < best.1 { way } else { best })
    }
}

/// The gates that lead to one gate through one sector, each with what that costs.
pub struct Approaches {
    pub sector: SectorId,
    pub from: Vec<(GateId, f64)>,
}

struct Block {
    parts: [u8; AREA],
    ports: Vec<Vec<Port>>,
}

#[derive(Default)]
pub struct Sectors {
    blocks: FxHashMap<Cell, Box<Block>>,
    gate_ids: FxHashMap<Cell, GateId>,
    cells: Vec<Cell>,
    approaches: Vec<Vec<Approaches>>,
    /// Whether a gate has the approaches through all its sectors yet.
    is_linked: Vec<bool>,
}

fn corner_of(cell: Cell) -> Cell {
    Cell { at: cell.at & !(SIDE - 1), ..cell }
}

impl Sectors {
    /// The sector of a free cell.
    pub fn of(&mut self, zones: &Zones, cell: Cell) -> SectorId {
        let corner = corner_of(cell);
        if !self.blocks.contains_key(&corner) {
            let block = self.survey(zones, corner);
            self.blocks.insert(corner, block);
        }
        SectorId { corner, part: self.blocks[&corner].parts[index(cell.at)] }
    }

    #[inline]
    pub fn known(&self, cell: Cell) -> Option<SectorId> {
        let corner = corner_of(cell);
        Some(SectorId { corner, part: self.blocks.get(&corner)?.parts[index(cell.at)] })
    }

    pub fn ports(&self, sector: SectorId) -> &[Port] {
        &self.blocks[&sector.corner].ports[usize::from(sector.part)]
    }

    #[inline]
    pub fn cell(&self, gate: GateId) -> Cell {
        self.cells[gate as usize]
    }

    pub fn prices(&self, zones: &Zones, sector: SectorId) -> Prices {
        let (parts, is_even) = (&self.blocks[&sector.corner].parts, zones.costs.are_even());
        let mut prices = [1.0; AREA];
        for (price, &part) in prices.iter_mut().zip(parts) {
            *price = if part == sector.part { 1.0 } else { f64::INFINITY };
        }
        for index in (0..if is_even { 0 } else { AREA }).filter(|&index| parts[index] == sector.part) {
            prices[index] = zones.costs.of(sector.cell(index));
        }
        Prices(prices)
    }

    /// Makes sure that [`Self::approaches`] knows a gate.
    #[inline]
    pub fn link(&mut self, zones: &Zones, gate: GateId) {
        if std::mem::replace(&mut self.is_linked[gate as usize], true) {
            return;
        }
        let cell = self.cell(gate);
        for near in SIDES.into_iter().filter_map(|side| zones.step(Layer::Free, cell, side)).chain([cell]) {
            let sector = self.of(zones, near);
            let is_new = self.approaches(gate).iter().all(|known| known.sector != sector);
            if is_new && self.ports(sector).iter().any(|port| port.gate == gate) {
                self.span(zones, sector);
            }
        }
        self.approaches[gate as usize].sort_by_key(|way| (way.sector.corner.rank(), way.sector.part));
    }

    /// Gives each gate of a sector its approaches through it.
    fn span(&mut self, zones: &Zones, sector: SectorId) {
        let ports = &self.blocks[&sector.corner].ports[usize::from(sector.part)];
        let tolls: Vec<_> = ports.iter().map(|port| zones.costs.of(self.cell(port.gate))).collect();
        for (own, costs) in ports.iter().zip(spans::between(&self.prices(zones, sector), ports, &tolls)) {
            let mut from: Vec<_> = ports.iter().map(|port| port.gate).zip(costs).collect();
            from.retain(|&(gate, _)| gate != own.gate);
            self.approaches[own.gate as usize].push(Approaches { sector, from });
        }
    }

    #[inline]
    pub fn approaches(&self, gate: GateId) -> &[Approaches] {
        &self.approaches[gate as usize]
    }

    /// Drops the blocks that a change in a rectangle may affect. Gives the cells that they span, and their gates.
    pub fn forget(&mut self, zones: &Zones, [low, high]: [IVec2; 2]) -> ([IVec2; 2], Vec<GateId>) {
        let [low, high] = [(low - 1) & !(SIDE - 1), (high + 1) | (SIDE - 1)];
        let mut gates = Vec::new();
        for zone in zones.reaching(low, high) {
            for at in between(low / SIDE, (high - SIDE + 1) / SIDE) {
                let block = self.blocks.remove(&Cell { zone, at: at * SIDE });
                gates.extend(
                    block.iter().flat_map(|block| block.ports.iter().flatten()).map(|port| port.gate),
                );
            }
        }
        for &gate in &gates {
            self.approaches[gate as usize].retain(|way| self.blocks.contains_key(&way.sector.corner));
            self.is_linked[gate as usize] = false;
        }
        ([low, high], gates)
    }

    fn survey(&mut self, zones: &Zones, corner: Cell) -> Box<Block> {
        let (parts, count) = parts_of(zones, corner);
        let mut block = Block { parts, ports: (0..count).map(|_| Vec::new()).collect() };
        for [own, other] in SIDES.into_iter().flat_map(|side| crossings(zones, corner, side)) {
            // The block on the other side has to choose the same cell.
            let cell = if own.rank() < other.rank() { own } else { other };
            let (gate, part) = (self.gate_at(cell), parts[index(own.at)]);
            let step = |way: IVec2| {
                let next = zones.neighbour(Layer::Free, cell, way)?;
                let is_own = corner_of(next) == corner && parts[index(next.at)] == part;
                let cost = |side| zones.step(Layer::Free, cell, side).map(|side| zones.costs.of(side));
                let is_even = || [way.with_x(0), way.with_y(0)].map(cost) == [Some(zones.costs.of(next)); 2];
                (is_own && (way.x * way.y == 0 || is_even()))
                    .then(|| (index(next.at), way.as_dvec2().length()))
            };
            let ports = &mut block.ports[usize::from(part)];
            if ports.iter().all(|port| port.gate != gate) {
                let steps = match cell == own {
                    true => vec![(index(own.at), 0.0)],
                    false => NEIGHBOURS.into_iter().filter_map(step).collect(),
                };
                ports.push(Port { gate, steps });
            }
        }
        Box::new(block)
    }

    fn gate_at(&mut self, cell: Cell) -> GateId {
        *self.gate_ids.entry(cell).or_insert_with(|| {
            self.cells.push(cell);
            self.approaches.push(Vec::new());
            self.is_linked.push(false);
            self.cells.len() as GateId - 1
        })
    }
}

/// The number of each free cell's connected part, and how many there are.
fn parts_of(zones: &Zones, corner: Cell) -> ([u8; AREA], u8) {
    const ROWS: usize = SIDE as usize;
    let (zone, mut parts, mut count) = (zones.zone(corner), [NO_PART; AREA], 0);
    let row = |y: usize| zone.bits(Layer::Free).run(corner.at - zone.corner + IVec2::Y * y as i32) as u16;
    let mut left: [u16; ROWS] = std::array::from_fn(row);
    while let Some(first) = left.iter().position(|&row| row != 0) {
        let mut part = [0; ROWS + 2];
        part[first + 1] = 1 << left[first].trailing_zeros();
        let mut grow = |y: usize| {
            let own = part[y + 1];
            part[y + 1] = (part[y] | part[y + 2] | own | own << 1 | own >> 1) & left[y];
            part[y + 1] != own
        };
        while (0..ROWS).chain((0..ROWS).rev()).filter(|&y| grow(y)).count() > 0 {}
        for y in 0..ROWS {
            left[y] &= !part[y + 1];
            cells_of(part[y + 1].into(), 0, y as i32).for_each(|at| parts[index(at)] = count);
        }
        count += 1;
    }
    (parts, count)
}

/// The steps towards one side by which searches leave a block: at the ends of each portal, and a few between.
fn crossings(zones: &Zones, corner: Cell, side: IVec2) -> Vec<[Cell; 2]> {
    let along = side.perp().abs();
    let [mut low, mut high] = [corner.at, corner.at + SIDE - 1];
    if !zones.zone(corner).has_seams {
        [low, high] = [low + side.max(IVec2::ZERO) * (SIDE - 1), high + side.min(IVec2::ZERO) * (SIDE - 1)];
    }
    let step = |cell: Cell| Some([cell, zones.step(Layer::Free, cell, side)?]);
    let own = between(low, high).map(|at| Cell { at, ..corner }).filter(|&cell| zones.has(Layer::Free, cell));
    let mut steps: Vec<_> = own.filter_map(step).filter(|&[_, next]| corner_of(next) != corner).collect();
    steps.sort_by_key(|[cell, _]| (cell.at.dot(side), cell.at.dot(along)));
    let costs = |step: &[Cell; 2]| step.map(|cell| zones.costs.of(cell));
    let continues = |a: &[Cell; 2], b: &[Cell; 2]| {
        b[0].at - a[0].at == along && a[1].zone == b[1].zone && costs(a) == costs(b)
    };
    let gates = |portal: &[[Cell; 2]]| {
        let (last, gaps) = (portal.len() - 1, (portal.len() - 1).div_ceil(GATE_SPACING));
        Vec::from_iter((0..=gaps).map(|gate| portal[gate * last / gaps.max(1)]))
    };
    steps.chunk_by(continues).flat_map(gates).collect()
}
