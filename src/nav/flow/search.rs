//! One field's search over the portals. It runs outward from the goals, towards whichever sector is
//! wanted, and goes on from where it stopped when another is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::beacon::{Beacon, Lookout};
use super::integration::index;
use super::sectors::{GateId, Port, SIDE, SectorId, Sectors};
use super::sheet::{Edge, Exit};
use super::sight;
use crate::nav::grid::zones::{Cell, Zones};
use crate::nav::grid::{Footing, Pathfinder};

/// The estimate is cut by this, so that every cheapest way to a gate is known before the gate is settled.
const CAUTION: f64 = 0.9999;
const PAGE: usize = 64;

#[derive(Clone, Copy)]
struct Label {
    total: f64,
    /// The next gate on the way, unless a goal is nearer; and the sector that leads there.
    next: Option<GateId>,
    through: Option<SectorId>,
    is_settled: bool,
}

const UNSEEN: Label = Label { total: f64::INFINITY, next: None, through: None, is_settled: false };

/// In pages, so that a small field on a large map stays small.
#[derive(Default)]
struct Labels {
    pages: Vec<Option<Box<[Label; PAGE]>>>,
    used: usize,
}

impl Labels {
    fn get(&self, gate: GateId) -> &Label {
        let page = self.pages.get(gate as usize / PAGE).and_then(Option::as_ref);
        page.map_or(&UNSEEN, |page| &page[gate as usize % PAGE])
    }

    fn get_mut(&mut self, gate: GateId) -> &mut Label {
        self.pages.resize_with(self.pages.len().max(gate as usize / PAGE + 1), || None);
        let page = self.pages[gate as usize / PAGE].get_or_insert_with(|| {
            self.used += 1;
            Box::new([UNSEEN; PAGE])
        });
        &mut page[gate as usize % PAGE]
    }
}

pub struct Search {
    ends: Vec<Footing>,
    /// Which of them lie in each sector.
    ends_in: FxHashMap<SectorId, Vec<u32>>,
    regions: Vec<u32>,
    labels: Labels,
    /// By the bits of the estimated total, which sort as the number does.
    frontier: BinaryHeap<Reverse<(u64, GateId)>>,
    beacons: FxHashMap<GateId, Beacon>,
    pub era: u64,
}

fn octile(span: IVec2) -> f64 {
    f64::from(span.abs().max_element()) + (SQRT_2 - 1.0) * f64::from(span.abs().min_element())
}

impl Search {
    pub fn new(zones: &Zones, sectors: &mut Sectors, ends: Vec<Footing>) -> Self {
        let mut ends_in = FxHashMap::<_, Vec<_>>::default();
        for (goal, end) in (0..).zip(&ends) {
            ends_in.entry(sectors.of(zones, end.station.cell())).or_default().push(goal);
        }
        let (mut labels, mut frontier) = (Labels::default(), BinaryHeap::new());
        for (&sector, goals) in &ends_in {
            let seeds = goals.iter().map(|&goal: &u32| (index(ends[goal as usize].station.cell().at), 0.0));
            let totals = sectors.prices(zones, sector).integrate(seeds);
            for port in sectors.ports(sector) {
                let (_, total) = port.entry(|index| totals[index], zones.costs.of(sectors.cell(port.gate)));
                if total < labels.get(port.gate).total {
                    *labels.get_mut(port.gate) = Label { total, through: Some(sector), ..UNSEEN };
                    frontier.push(Reverse((0, port.gate)));
                }
            }
        }
        Self { ends, ends_in, regions: Vec::new(), labels, frontier, beacons: FxHashMap::default(), era: 0 }
    }

    /// Forgets what any change to the ground may have altered, however far off.
    pub fn renew(&mut self, zones: &Zones, era: u64) {
        self.regions = self.ends.iter().map(|end| zones.region(end.station.cell())).collect();
        self.regions.dedup();
        (self.era, self.beacons) = (era, FxHashMap::default());
    }

    pub fn ends(&self) -> &[Footing] {
        &self.ends
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.ends.len() * 2 * size_of::<Footing>()
            + self.labels.pages.capacity() * size_of::<usize>()
            + self.labels.used * PAGE * size_of::<Label>()
            + self.frontier.capacity() * size_of::<(u64, GateId)>()
            + self.beacons.capacity() * size_of::<(GateId, Beacon)>()
    }

    /// Whether it has got as far as some blocks, which have these gates.
    pub fn depends_on(&self, [low, high]: [IVec2; 2], gates: &[GateId]) -> bool {
        gates.iter().any(|&gate| self.labels.get(gate).total.is_finite())
            || self.ends_in.keys().any(|sector| sector.corner.at.clamp(low, high) == sector.corner.at)
    }

    pub fn leads_from(&self, zones: &Zones, cell: Cell) -> bool {
        self.regions.contains(&zones.region(cell))
    }

    /// All that a sector's sheet depends on, of a sector from which a goal can be reached.
    pub fn edge_of(&mut self, grid: &Pathfinder, sectors: &mut Sectors, sector: SectorId) -> Edge {
        self.settle(&grid.zones, sectors, sector);
        let (lookout, prices) = (Lookout::new(grid), sectors.prices(&grid.zones, sector));
        let mut exits = Vec::from_iter(self.exits_at_goals(sector));
        for port in sectors.ports(sector) {
            let Label { total, through, .. } = *self.labels.get(port.gate);
            if through != Some(sector) {
                let (cell, beacon) = (sectors.cell(port.gate), self.beacon_of(&lookout, sectors, port.gate));
                let is_own = |cell: Cell| sector.may_hold(cell) && prices.is_open(index(cell.at));
                let steps = port.seeds(&prices, total).filter(|_| !is_own(cell));
                exits.extend(steps.map(|(from, total)| Exit { from, total, cell, beacon }));
                exits.extend(Exit::along(&lookout, cell, total, beacon, is_own));
            }
        }
        let mut goals: Vec<_> = exits.iter().map(|exit| exit.beacon.goal).collect();
        goals.sort_unstable();
        goals.dedup();
        let goals = goals.into_iter().map(|goal| self.beacon_at(goal));
        let goals = goals.filter(|goal| self.may_see(&grid.zones, sectors, sector, goal));
        Edge { sight: sight::pass(&lookout, sector, &prices, goals.collect()), exits }
    }

    /// Goes on until every gate of a sector has its true total.
    fn settle(&mut self, zones: &Zones, sectors: &mut Sectors, sector: SectorId) {
        let mut wanted: Vec<_> = sectors.ports(sector).iter().map(|port| port.gate).collect();
        wanted.retain(|&gate| !self.labels.get(gate).is_settled);
        if wanted.is_empty() {
            return;
        }
        let (low, high, price) =
            (sector.corner.at - 1, sector.corner.at + SIDE, zones.costs.least() * CAUTION);
        let entry = |gate: GateId, total: f64, cell: Cell| {
            Reverse(((total + price * octile(cell.at - cell.at.clamp(low, high))).to_bits(), gate))
        };
        let open = std::mem::take(&mut self.frontier).into_iter().map(|Reverse((_, gate))| gate);
        let open = open.filter(|&gate| !self.labels.get(gate).is_settled);
        self.frontier =
            open.map(|gate| entry(gate, self.labels.get(gate).total, sectors.cell(gate))).collect();

        while let Some(Reverse((_, gate))) = (!wanted.is_empty()).then(|| self.frontier.pop()).flatten() {
            let label = self.labels.get_mut(gate);
            if std::mem::replace(&mut label.is_settled, true) {
                continue;
            }
            let Label { total, through, .. } = *label;
            wanted.retain(|&other| other != gate);
            sectors.link(zones, gate);
            for approaches in sectors.approaches(gate).iter().filter(|way| Some(way.sector) != through) {
                for &(from, cost) in &approaches.from {
                    let (known, total) = (self.labels.get(from), total + cost);
                    let rank = |gate: GateId| sectors.cell(gate).rank();
                    if total < known.total {
                        self.frontier.push(entry(from, total, sectors.cell(from)));
                    } else if total > known.total || known.next.is_none_or(|next| rank(next) <= rank(gate)) {
                        continue;
                    }
                    *self.labels.get_mut(from) =
                        Label { total, next: Some(gate), through: Some(approaches.sector), ..*known };
                }
            }
        }
    }

    /// A sector is out of sight if the way from each of its gates is far longer than a straight line.
    fn may_see(&self, zones: &Zones, sectors: &Sectors, sector: SectorId, goal: &Beacon) -> bool {
        let is_direct = |port: &Port| {
            let straight = octile(sectors.cell(port.gate).at - goal.at.cell().at);
            self.labels.get(port.gate).total <= 1.1 * straight + 1.5 * f64::from(SIDE)
        };
        !zones.costs.are_even()
            || self.ends_in.contains_key(&sector)
            || sectors.ports(sector).iter().any(is_direct)
    }

    fn beacon_at(&self, goal: u32) -> Beacon {
        Beacon { at: self.ends[goal as usize].station, rest: 0.0, goal }
    }

    fn exits_at_goals(&self, sector: SectorId) -> impl Iterator<Item = Exit> {
        self.ends_in.get(&sector).into_iter().flatten().map(|&goal| {
            let beacon = self.beacon_at(goal);
            Exit { from: index(beacon.at.cell().at), total: 0.0, cell: beacon.at.cell(), beacon }
        })
    }

    /// Of a settled gate. It follows from that of the next, so the way is walked back from one that has its own.
    fn beacon_of(&mut self, lookout: &Lookout, sectors: &Sectors, gate: GateId) -> Beacon {
        let way = std::iter::successors(Some(gate), |&gate| self.labels.get(gate).next);
        let unknown: Vec<_> = way.take_while(|gate| !self.beacons.contains_key(gate)).collect();
        for gate in unknown.into_iter().rev() {
            let (cell, label) = (sectors.cell(gate), self.labels.get(gate));
            let direct = label.next.and_then(|next| {
                let cost = label.total - self.labels.get(next).total;
                lookout.across(cell, sectors.cell(next), self.beacons[&next], cost)
            });
            let beacon = direct.or_else(|| self.beacon_by_cells(lookout, sectors, gate));
            self.beacons.insert(gate, beacon.unwrap_or(self.beacon_at(0)));
        }
        self.beacons[&gate]
    }

    /// For a gate whose way bends within its sector.
    fn beacon_by_cells(&self, lookout: &Lookout, sectors: &Sectors, gate: GateId) -> Option<Beacon> {
        let (zones, label, cell) = (lookout.zones, self.labels.get(gate), sectors.cell(gate));
        let sector = label.through?;
        let (prices, port) = (sectors.prices(zones, sector), |gate| {
            sectors.ports(sector).iter().find(|port| port.gate == gate)
        });
        let exits: Vec<_> = match label.next {
            Some(next) => {
                let (cell, beacon) = (sectors.cell(next), self.beacons[&next]);
                port(next)?
                    .seeds(&prices, 0.0)
                    .map(|(from, total)| Exit { from, total, cell, beacon })
                    .collect()
            }
            None => self.exits_at_goals(sector).collect(),
        };
        let totals = prices.integrate(exits.iter().map(|exit| (exit.from, exit.total)));
        let (first, _) = port(gate)?.entry(|index| totals[index], zones.costs.of(cell));
        let way: Vec<_> =
            std::iter::successors(Some(first), |&index| prices.downhill(&totals, index)).collect();
        let exit = Exit::best_from(&exits, *way.last()?)?;
        let back = way.into_iter().rev().map(|index| sector.cell(index)).chain([cell]);
        let follow = |(next, beacon), cell| (cell, lookout.following(cell, next, beacon));
        Some(back.fold((exit.cell, exit.beacon), follow).1)
    }
}
