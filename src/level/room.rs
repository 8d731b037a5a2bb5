//! A flat room whose zones are drawn by hand, and may lie over one another.
//!
//! Where two zones overlap, either one passes over the other or a body can change between them.
//! The cells of such a transition belong to the earlier zone, so that each place is one cell.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::{Bits, Cells, NEIGHBOURS, Polygon, SIDES, Vec2};

/// A zone as it was drawn.
pub struct Drawing {
    pub name: String,
    pub outline: Polygon,
    pub holes: Vec<Polygon>,
}

/// Zones are given by their indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BadRoom {
    /// It covers the middle of no cell.
    Empty(usize),
    /// The declared transition with this index does not reach this zone.
    Missed(usize, usize),
    /// No transitions lead from the first zone to this one.
    Apart(usize),
}

pub struct Room {
    pub cells: Cells,
    pub drawings: Vec<Drawing>,
    /// Each zone's cells, with those that it shares.
    pub floors: Vec<Bits>,
    /// The earlier zone to which a shared cell of a zone belongs.
    owners: FxHashMap<(usize, IVec2), usize>,
}

impl Room {
    /// Transitions that are `declared` between two zones stand in place of those that would be found.
    pub fn new(
        cells: Cells,
        drawings: Vec<Drawing>,
        declared: &[([usize; 2], Polygon)],
    ) -> Result<Self, BadRoom> {
        let floors: Vec<_> = drawings.iter().map(|drawing| drawing.fill(&cells)).collect();
        if let Some(zone) = floors.iter().position(|floor| floor.ones().next().is_none()) {
            return Err(BadRoom::Empty(zone));
        }
        let mut room = Self { cells, drawings, floors, owners: FxHashMap::default() };
        let mut transitions = Vec::new();
        for a in 0..room.floors.len() {
            for b in a + 1..room.floors.len() {
                if !declared.iter().any(|(zones, _)| zones.contains(&a) && zones.contains(&b)) {
                    transitions
                        .extend(room.find_transitions([a, b]).into_iter().map(|patch| ([a, b], patch)));
                }
            }
        }
        for (index, (zones, outline)) in declared.iter().enumerate() {
            let patch: Vec<_> = outline.cells(&cells).collect();
            for &zone in zones {
                let floor = &mut room.floors[zone];
                if !patch.iter().any(|&cell| SIDES.iter().any(|side| floor.get(cell + side))) {
                    return Err(BadRoom::Missed(index, zone));
                }
                patch.iter().for_each(|&cell| floor.set(cell, true));
            }
            transitions.push((*zones, patch));
        }
        room.join(&transitions).map(|()| room)
    }

    /// For zones that are drawn over a `floor` that has walls of its own, and that need not all be joined.
    /// One that comes after the first `drawn` joins the others wherever it overlaps them.
    pub fn on_floor(
        cells: Cells,
        drawings: Vec<Drawing>,
        floors: Vec<Bits>,
        drawn: usize,
        floor: &Bits,
    ) -> Self {
        let mut room = Self { cells, drawings, floors, owners: FxHashMap::default() };
        let mut transitions = Vec::new();
        for [a, b] in (0..room.floors.len()).flat_map(|b| (0..b).map(move |a| [a, b])) {
            let patches = if b < drawn {
                room.find_transitions([a, b])
            } else {
                vec![room.floors[a].common(&room.floors[b]).collect()]
            };
            transitions
                .push(([a, b], patches.into_iter().flatten().filter(|&cell| floor.get(cell)).collect()));
        }
        for own in &mut room.floors {
            Vec::from_iter(own.ones().filter(|&cell| !floor.get(cell)))
                .into_iter()
                .for_each(|cell| own.set(cell, false));
        }
        room.join(&transitions).ok();
        room
    }

    /// The zone to which a cell of `zone` belongs.
    pub fn owner(&self, zone: usize, cell: IVec2) -> usize {
        self.owners.get(&(zone, cell)).map_or(zone, |&owner| self.owner(owner, cell))
    }

    pub fn zones_at(&self, point: Vec2) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.floors)
            .filter(move |(_, floor)| floor.get(self.cells.under(point)))
            .map(|(zone, _)| zone)
    }

    /// The cells that belong to earlier zones, each with the zone that shares it.
    pub fn shared(&self) -> Vec<(usize, IVec2)> {
        let mut shared: Vec<_> = self.owners.keys().copied().collect();
        shared.sort_unstable_by_key(|&(zone, cell)| (zone, cell.y, cell.x));
        shared
    }

    /// The cells that any zone has.
    pub fn whole_floor(&self) -> Bits {
        let mut whole = Bits::new(self.cells.size);
        self.floors.iter().flat_map(Bits::ones).for_each(|cell| whole.set(cell, true));
        whole
    }

    /// An overlap is a transition if it cuts right across neither zone; or across only one, and
    /// is the only overlap of the two.
    fn find_transitions(&self, zones: [usize; 2]) -> Vec<Vec<IVec2>> {
        let floors = zones.map(|zone| &self.floors[zone]);
        let mut overlaps = pieces(floors[0].common(floors[1]).collect(), &SIDES);
        let allowed = usize::from(overlaps.len() == 1);
        overlaps.retain(|overlap| {
            let around = || overlap.iter().flat_map(|cell| NEIGHBOURS.map(|side| cell + side));
            let is_cut = |&own: &usize| {
                let beyond = around().filter(|&cell| floors[own].get(cell) && !floors[1 - own].get(cell));
                pieces(beyond.collect(), &NEIGHBOURS).len() > 1
            };
            (0..2).filter(is_cut).count() <= allowed
        });
        overlaps
    }

    fn join(&mut self, transitions: &[([usize; 2], Vec<IVec2>)]) -> Result<(), BadRoom> {
        let mut joined = petgraph::unionfind::UnionFind::new(self.floors.len());
        for (zones, patch) in transitions {
            joined.union(zones[0], zones[1]);
            for &cell in patch {
                let [a, b] = zones.map(|zone| self.owner(zone, cell));
                if a != b {
                    self.owners.insert((a.max(b), cell), a.min(b));
                }
            }
        }
        (1..self.floors.len())
            .find(|&zone| !joined.equiv(0, zone))
            .map_or(Ok(()), |zone| Err(BadRoom::Apart(zone)))
    }
}

impl Drawing {
    pub fn fill(&self, cells: &Cells) -> Bits {
        let mut floor = Bits::new(cells.size);
        self.outline.cells(cells).for_each(|cell| floor.set(cell, true));
        self.holes.iter().flat_map(|hole| hole.cells(cells)).for_each(|cell| floor.set(cell, false));
        floor
    }
}

/// Groups the cells that touch by any of `sides`.
fn pieces(cells: Vec<IVec2>, sides: &[IVec2]) -> Vec<Vec<IVec2>> {
    let mut left: FxHashSet<_> = cells.iter().copied().collect();
    let mut grow = |seed: IVec2| {
        let (mut piece, mut next) = (vec![left.take(&seed)?], 0);
        while let Some(&cell) = piece.get(next) {
            piece.extend(sides.iter().filter_map(|side| left.take(&(cell + side))));
            next += 1;
        }
        Some(piece)
    };
    cells.into_iter().filter_map(&mut grow).collect()
}
