//! A flat room whose zones are drawn by hand, and may lie over one another.
//!
//! Where two zones overlap, either one passes over the other or a body can change between them.
//! The cells of such a transition belong to the earlier zone, so that each position is one cell.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::{BitGrid, CARDINALS, CellGrid, NEIGHBORS, Polygon, Vec2};

/// A zone as it was drawn.
#[derive(Clone)]
pub struct ZoneShape {
    pub name: String,
    pub outline: Polygon,
    pub holes: Vec<Polygon>,
}

/// Why a room is invalid. Zones are given by their indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoomError {
    /// This zone covers the center of no cell.
    EmptyZone(usize),
    /// The declared transition with this index does not reach this zone.
    StrayTransition(usize, usize),
    /// No transitions lead from the first zone to this zone.
    DisconnectedZone(usize),
}

/// A patch of cells in which a body can change between two zones.
struct Transition {
    zones: [usize; 2],
    patch: Vec<IVec2>,
}

#[derive(Clone)]
pub struct Room {
    pub cells: CellGrid,
    pub zone_shapes: Vec<ZoneShape>,
    /// Each zone's cells, including those that it shares.
    pub floors: Vec<BitGrid>,
    /// The earlier zone to which a shared cell of a zone belongs.
    owners: FxHashMap<(usize, IVec2), usize>,
}

impl Room {
    /// Transitions that are `declared` between two zones replace those that would be detected.
    pub fn new(
        cells: CellGrid,
        zone_shapes: Vec<ZoneShape>,
        declared: &[([usize; 2], Polygon)],
    ) -> Result<Self, RoomError> {
        let floors: Vec<_> = zone_shapes.iter().map(|shape| shape.rasterize(&cells)).collect();
        if let Some(zone) = floors.iter().position(|floor| floor.ones().next().is_none()) {
            return Err(RoomError::EmptyZone(zone));
        }
        let mut room = Self { cells, zone_shapes, floors, owners: FxHashMap::default() };
        let mut transitions = Vec::new();
        for a in 0..room.floors.len() {
            for b in a + 1..room.floors.len() {
                if !declared.iter().any(|(zones, _)| zones.contains(&a) && zones.contains(&b)) {
                    let patches = room.find_transitions([a, b]).into_iter();
                    transitions.extend(patches.map(|patch| Transition { zones: [a, b], patch }));
                }
            }
        }
        for (index, (zones, outline)) in declared.iter().enumerate() {
            let patch: Vec<_> = outline.cells(&cells).collect();
            for &zone in zones {
                let floor = &mut room.floors[zone];
                if !patch.iter().any(|&cell| CARDINALS.iter().any(|side| floor.get(cell + side))) {
                    return Err(RoomError::StrayTransition(index, zone));
                }
                floor.set_all(patch.iter().copied(), true);
            }
            transitions.push(Transition { zones: *zones, patch });
        }
        match room.join(&transitions) {
            Some(zone) => Err(RoomError::DisconnectedZone(zone)),
            None => Ok(room),
        }
    }

    /// Makes a room whose zones lie over a `floor` with walls of its own, and need not all be connected.
    /// A zone that comes after the first `drawn` zones joins the others wherever it overlaps them.
    pub fn on_floor(
        cells: CellGrid,
        zone_shapes: Vec<ZoneShape>,
        floors: Vec<BitGrid>,
        drawn: usize,
        floor: &BitGrid,
    ) -> Self {
        let mut room = Self { cells, zone_shapes, floors, owners: FxHashMap::default() };
        let mut transitions = Vec::new();
        for [a, b] in (0..room.floors.len()).flat_map(|b| (0..b).map(move |a| [a, b])) {
            let patches = if b < drawn {
                room.find_transitions([a, b])
            } else {
                vec![room.floors[a].intersection(&room.floors[b]).collect()]
            };
            let patch = patches.into_iter().flatten().filter(|&cell| floor.get(cell)).collect();
            transitions.push(Transition { zones: [a, b], patch });
        }
        for own in &mut room.floors {
            let walls: Vec<_> = own.ones().filter(|&cell| !floor.get(cell)).collect();
            own.set_all(walls, false);
        }
        room.join(&transitions);
        room
    }

    /// The zone to which a cell of `zone` belongs.
    pub fn owner(&self, zone: usize, cell: IVec2) -> usize {
        self.owners.get(&(zone, cell)).map_or(zone, |&owner| self.owner(owner, cell))
    }

    pub fn zones_at(&self, point: Vec2) -> impl Iterator<Item = u32> {
        let cell = self.cells.cell_at(point);
        (0..).zip(&self.floors).filter(move |(_, floor)| floor.get(cell)).map(|(zone, _)| zone)
    }

    /// The cells that belong to earlier zones, each with the zone that shares it.
    pub fn shared_cells(&self) -> Vec<(usize, IVec2)> {
        let mut shared: Vec<_> = self.owners.keys().copied().collect();
        shared.sort_unstable_by_key(|&(zone, cell)| (zone, cell.y, cell.x));
        shared
    }

    /// The cells that any zone has.
    pub fn whole_floor(&self) -> BitGrid {
        let mut whole = BitGrid::new(self.cells.size);
        whole.set_all(self.floors.iter().flat_map(BitGrid::ones), true);
        whole
    }

    /// An overlap is a transition if it cuts right across neither zone; or across only one, and
    /// is the only overlap of the two.
    fn find_transitions(&self, zones: [usize; 2]) -> Vec<Vec<IVec2>> {
        let floors = zones.map(|zone| &self.floors[zone]);
        let mut overlaps = components(floors[0].intersection(floors[1]).collect(), &CARDINALS);
        let max_cut_zones = usize::from(overlaps.len() == 1);
        overlaps.retain(|overlap| {
            let around = || overlap.iter().flat_map(|cell| NEIGHBORS.map(|side| cell + side));
            let is_cut = |&own: &usize| {
                let beyond = around().filter(|&cell| floors[own].get(cell) && !floors[1 - own].get(cell));
                components(beyond.collect(), &NEIGHBORS).len() > 1
            };
            (0..2).filter(is_cut).count() <= max_cut_zones
        });
        overlaps
    }

    /// Gives each transition's cells to the earlier zone. Returns a zone that is cut off from the first, if any.
    fn join(&mut self, transitions: &[Transition]) -> Option<usize> {
        let mut joined = petgraph::unionfind::UnionFind::new(self.floors.len());
        for Transition { zones, patch } in transitions {
            joined.union(zones[0], zones[1]);
            for &cell in patch {
                let [a, b] = zones.map(|zone| self.owner(zone, cell));
                if a != b {
                    self.owners.insert((a.max(b), cell), a.min(b));
                }
            }
        }
        (1..self.floors.len()).find(|&zone| !joined.equiv(0, zone))
    }
}

impl ZoneShape {
    pub fn rasterize(&self, cells: &CellGrid) -> BitGrid {
        let mut floor = BitGrid::new(cells.size);
        floor.set_all(self.outline.cells(cells), true);
        floor.set_all(self.holes.iter().flat_map(|hole| hole.cells(cells)), false);
        floor
    }
}

/// Splits cells into connected components. Two cells are connected if their offset is one of `sides`.
fn components(cells: Vec<IVec2>, sides: &[IVec2]) -> Vec<Vec<IVec2>> {
    let mut unvisited: FxHashSet<_> = cells.iter().copied().collect();
    let flood_fill = |seed: IVec2| {
        let mut component = vec![unvisited.take(&seed)?];
        let mut next = 0;
        while let Some(&cell) = component.get(next) {
            component.extend(sides.iter().filter_map(|side| unvisited.take(&(cell + side))));
            next += 1;
        }
        Some(component)
    };
    cells.into_iter().filter_map(flood_fill).collect()
}
