//! The floors of each column, worked out a patch at a time as they are first asked for.

use std::sync::OnceLock;

use glam::IVec2;

use crate::body::Physics;
use crate::geometry::{Vec2, Vec3};
use crate::level::{Hull, Lattice, Stratum};

/// Cells to the side of a patch, and patches to the side of a block.
const PATCH: i32 = 16;
const BLOCK: i32 = 32;
const MOST_CELLS_ACROSS: f64 = (1 << 19) as f64;

pub const NEIGHBOURS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

/// A height at which the body stands safely in the middle of a cell.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub z: f64,
    /// The highest that its feet can be lifted.
    pub headroom: f64,
    /// It and its eight neighbours are all within a step of each other, and no hazard lies just
    /// below, so the body is free anywhere in the cell.
    pub open: bool,
}

impl Floor {
    /// Whether the body can pass between two neighbours at the height of the higher.
    pub fn shares_air_with(&self, other: &Self, skin: f64) -> bool {
        self.z.max(other.z) <= self.headroom.min(other.headroom) + skin
    }
}

/// One floor of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    x: i32,
    y: i32,
    storey: u32,
}

impl Spot {
    pub fn cell(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }
}

/// The level is too many navcells across.
#[derive(Debug)]
pub struct TooLarge {
    pub smallest_cell: f64,
}

struct Patch {
    /// Where each cell's floors begin, and where the last one's end.
    starts: Vec<u32>,
    floors: Vec<Floor>,
}

impl Patch {
    fn column(&self, index: usize) -> &[Floor] {
        &self.floors[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

type Block = Box<[OnceLock<Patch>]>;

pub struct Floors {
    physics: Physics,
    origin: Vec2,
    cell: f64,
    cells: IVec2,
    blocks_across: i32,
    blocks: Vec<OnceLock<Block>>,
    /// The most that the floor may rise or fall from one cell to the next and still be walked.
    pub give: f64,
}

impl Floors {
    pub fn new(physics: Physics) -> Result<Self, TooLarge> {
        let (bounds, cell) = (physics.level.collision.bounds(), physics.class.cell());
        // A box can stand with its middle beyond the level's edge.
        let overhang = (physics.class.width / 2.0 / cell).ceil();
        let first = (bounds.min.truncate() / cell).floor() - overhang;
        let cells = (bounds.max.truncate() / cell).ceil() + overhang - first;
        if cells.max_element() > MOST_CELLS_ACROSS {
            return Err(TooLarge { smallest_cell: cell * cells.max_element() / MOST_CELLS_ACROSS });
        }
        let cells = cells.as_ivec2();
        let blocks = cells / (PATCH * BLOCK) + 1;
        Ok(Self {
            origin: first * cell,
            cell,
            cells,
            blocks_across: blocks.x,
            blocks: (0..blocks.element_product()).map(|_| OnceLock::new()).collect(),
            give: physics.give(cell * std::f64::consts::SQRT_2) + physics.hull.skin,
            physics,
        })
    }

    /// Columns and rows.
    pub fn size(&self) -> IVec2 {
        self.cells
    }

    /// A position in units of cells.
    pub fn locate(&self, pos: Vec3) -> Vec2 {
        (pos.truncate() - self.origin) / self.cell
    }

    pub fn middle(&self, cell: IVec2) -> Vec2 {
        self.origin + (cell.as_dvec2() + 0.5) * self.cell
    }

    /// The floors of a cell, lowest first.
    pub fn column(&self, cell: IVec2) -> &[Floor] {
        if cell.cmplt(IVec2::ZERO).any() || cell.cmpge(self.cells).any() {
            return &[];
        }
        let index = |at: IVec2, across: i32| (at.y * across + at.x) as usize;
        let patch = cell / PATCH;
        let block = self.blocks[index(patch / BLOCK, self.blocks_across)]
            .get_or_init(|| (0..BLOCK * BLOCK).map(|_| OnceLock::new()).collect());
        block[index(patch % BLOCK, BLOCK)]
            .get_or_init(|| self.extract(patch))
            .column(index(cell % PATCH, PATCH))
    }

    pub fn spots(&self, cell: IVec2) -> impl Iterator<Item = (Spot, &Floor)> {
        let spot = move |(storey, floor)| (Spot { x: cell.x, y: cell.y, storey }, floor);
        (0..).zip(self.column(cell)).map(spot)
    }

    pub fn floor(&self, spot: Spot) -> &Floor {
        &self.column(spot.cell())[spot.storey as usize]
    }

    pub fn pos(&self, spot: Spot) -> Vec3 {
        self.middle(spot.cell()).extend(self.floor(spot).z)
    }

    pub fn walkable_between(&self, a: &Floor, b: &Floor) -> bool {
        (a.z - b.z).abs() <= self.give && a.shares_air_with(b, self.physics.hull.skin)
    }

    fn extract(&self, patch: IVec2) -> Patch {
        // A border of one cell tells which of the patch's own are open.
        const SIDE: i32 = PATCH + 2;
        let first = self.middle(patch * PATCH - 1);
        let lattice = Lattice { first, spacing: self.cell, side: SIDE as usize };
        // Boxes of neighbouring cells must meet, or a thin wall could stand unseen between them.
        let hull = self.physics.hull.with_width(self.physics.class.size());
        let mut strata = Vec::new();
        self.physics.level.collision.strata(&hull, &lattice, &mut |column, row, stratum| {
            strata.push((row * SIDE as usize + column, stratum));
        });
        strata.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.bottom.total_cmp(&b.1.bottom)));

        let mut bordered = Patch { starts: vec![0], floors: Vec::new() };
        let mut rest = strata.into_iter().peekable();
        for index in 0..(SIDE * SIDE) as usize {
            let column = std::iter::from_fn(|| rest.next_if(|(at, _)| *at == index));
            self.find_floors(column.map(|(_, stratum)| stratum), &hull, &mut bordered.floors);
            bordered.starts.push(bordered.floors.len() as u32);
        }

        let column = |at: IVec2| bordered.column((at.y * SIDE + at.x) as usize);
        let mut own = Patch { starts: vec![0], floors: Vec::new() };
        for at in (0..PATCH * PATCH).map(|index| IVec2::new(index % PATCH, index / PATCH) + 1) {
            own.floors.extend(column(at).iter().map(|floor| {
                let beside =
                    |side: IVec2| column(at + side).iter().find(|next| self.walkable_between(floor, next));
                let span = NEIGHBOURS.into_iter().try_fold((floor.z, floor.z), |(low, high), side| {
                    beside(side).map(|next| (low.min(next.z), high.max(next.z)))
                });
                Floor {
                    open: floor.open && span.is_some_and(|(low, high)| high - low <= self.give),
                    ..*floor
                }
            }));
            own.starts.push(own.floors.len() as u32);
        }
        own
    }

    /// Merges a column's strata, given lowest first. Each safe, flat top with room above is a floor.
    fn find_floors(&self, strata: impl Iterator<Item = Stratum>, hull: &Hull, floors: &mut Vec<Floor>) {
        let sky = Stratum { bottom: f64::INFINITY, top: f64::INFINITY, flatness: 0.0, hazard: true };
        let (mut top, mut hazard_top, mut standable) = (f64::NEG_INFINITY, f64::NEG_INFINITY, false);
        for stratum in strata.chain([sky]) {
            let flat = !stratum.hazard && stratum.flatness >= self.physics.min_flatness;
            // A hazard that is flush with a floor does not reach a body on it.
            let new_top = stratum.top - if stratum.hazard { hull.skin } else { 0.0 };
            if standable && stratum.bottom >= top - hull.skin {
                floors.push(Floor { z: top, headroom: stratum.bottom, open: hazard_top < top - self.give });
                standable = false;
            }
            if stratum.hazard {
                hazard_top = hazard_top.max(new_top);
            }
            if new_top > top + hull.skin / 2.0 {
                (top, standable) = (new_top, flat);
            } else if new_top > top - hull.skin / 2.0 {
                standable |= flat;
            }
        }
    }
}
