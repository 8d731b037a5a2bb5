//! The floors of each column, worked out a patch at a time as they are first asked for.

use std::sync::OnceLock;

use glam::IVec2;
use rayon::prelude::*;

use crate::body::Physics;
use crate::geometry::{Cells, NEIGHBOURS, SIDES, Vec2, Vec3, amount, between};
use crate::level::{Hull, Strata, Stratum};

/// Cells to the side of a patch, and patches to the side of a block.
const PATCH: i32 = 32;
const BLOCK: i32 = 16;
const MOST_CELLS_ACROSS: f64 = (1 << 19) as f64;

/// A height at which the body stands safely in the middle of a cell.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub z: f64,
    /// How far it can be lifted.
    headroom: f32,
    /// It and its eight neighbours are all within a step of each other, and no hazard lies just
    /// below, so the body is free anywhere in the cell.
    pub open: bool,
    /// On some side the floor falls away or turns to a hazard, with no wall between.
    pub rim: bool,
}

impl Floor {
    /// The highest that the feet can be.
    pub fn ceiling(&self) -> f64 {
        self.z + f64::from(self.headroom)
    }

    /// Whether the body can pass between two neighbours at the height of the higher.
    pub fn shares_air_with(&self, other: &Self, skin: f64) -> bool {
        self.z.max(other.z) <= self.ceiling().min(other.ceiling()) + skin
    }
}

/// One floor of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    x: i32,
    y: i32,
    pub storey: u32,
}

impl Spot {
    pub fn cell(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }
}

/// The level has too many navcells. It says so, with the cell size that would fit.
#[derive(Clone, Debug)]
pub struct TooLarge(pub String);

impl TooLarge {
    pub fn new(physics: &Physics, Vec2 { x, y }: Vec2, smallest_cell: f64) -> Self {
        Self(format!(
            "the level spans {}, which is {x} by {y} navcells for the class `{}` and past the limit: check \
             `level.scale`, or give the class a `cell` of at least {}",
            physics.level.show_bounds(),
            physics.class.name,
            amount(smallest_cell / physics.class.scale + 0.005)
        ))
    }
}

struct Patch {
    /// Where each cell's floors begin, and where the last one's end.
    starts: Vec<u32>,
    floors: Vec<Floor>,
}

impl Patch {
    fn with_room(floors: usize) -> Self {
        Self { starts: vec![0], floors: Vec::with_capacity(floors) }
    }

    fn column(&self, index: usize) -> &[Floor] {
        &self.floors[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

type Block = Box<[OnceLock<Patch>]>;

pub struct Floors {
    physics: Physics,
    pub cells: Cells,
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
            return Err(TooLarge::new(&physics, cells, cell * cells.max_element() / MOST_CELLS_ACROSS));
        }
        let cells = cells.as_ivec2();
        let blocks = cells / (PATCH * BLOCK) + 1;
        Ok(Self {
            cells: Cells { origin: first * cell, side: cell, size: cells },
            blocks_across: blocks.x,
            blocks: (0..blocks.element_product()).map(|_| OnceLock::new()).collect(),
            give: physics.give(cell * std::f64::consts::SQRT_2) + physics.hull.skin,
            physics,
        })
    }

    /// Works out every patch now, on all threads.
    pub fn extract_all(&self) {
        let patches: Vec<_> = between(IVec2::ZERO, (self.cells.size - 1) / PATCH).collect();
        patches.par_iter().for_each(|patch| _ = self.column(patch * PATCH));
    }

    /// The floors of a cell, lowest first.
    pub fn column(&self, cell: IVec2) -> &[Floor] {
        if !self.cells.holds(cell) {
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
        self.cells.middle(spot.cell()).extend(self.floor(spot).z)
    }

    pub fn walkable_between(&self, a: &Floor, b: &Floor) -> bool {
        (a.z - b.z).abs() <= self.give && a.shares_air_with(b, self.physics.hull.skin)
    }

    /// The floors that can be walked to from one, on its four sides.
    pub fn beside(&self, spot: Spot) -> impl Iterator<Item = Spot> {
        let (here, around) =
            (self.floor(spot), SIDES.into_iter().flat_map(move |side| self.spots(spot.cell() + side)));
        around.filter(move |(_, there)| self.walkable_between(here, there)).map(|(next, _)| next)
    }

    fn extract(&self, patch: IVec2) -> Patch {
        // A border of one cell tells which of the patch's own are open.
        const SIDE: i32 = PATCH + 2;
        let first = self.cells.middle(patch * PATCH - 1);
        // Boxes of neighbouring cells must meet, or a thin wall could stand unseen between them.
        let hull = self.physics.hull.with_width(self.physics.class.size());
        let mut strata = Strata::new(first, self.cells.side, SIDE as usize, &hull);
        self.physics.level.collision.fixed.strata(&hull, &mut strata);
        let (columns, mut bordered) = (strata.into_lines(), Patch::with_room((SIDE * SIDE) as usize));
        for column in &columns {
            self.find_floors(column, &hull, &mut bordered.floors);
            bordered.starts.push(bordered.floors.len() as u32);
        }

        let is_walled = |at: IVec2, floor: &Floor| {
            columns[(at.y * SIDE + at.x) as usize].iter().any(|stratum| {
                !stratum.hazard && stratum.top > floor.z + hull.skin && stratum.bottom < floor.z + self.give
            })
        };
        let column = |at: IVec2| bordered.column((at.y * SIDE + at.x) as usize);
        let mut own = Patch::with_room(bordered.floors.len());
        for at in (0..PATCH * PATCH).map(|index| IVec2::new(index % PATCH, index / PATCH) + 1) {
            own.floors.extend(column(at).iter().map(|floor| {
                let beside =
                    |side: IVec2| column(at + side).iter().find(|next| self.walkable_between(floor, next));
                let span = NEIGHBOURS.into_iter().try_fold((floor.z, floor.z), |(low, high), side| {
                    beside(side).map(|next| (low.min(next.z), high.max(next.z)))
                });
                Floor {
                    open: floor.open && span.is_some_and(|(low, high)| high - low <= self.give),
                    rim: span.is_none()
                        && SIDES
                            .into_iter()
                            .any(|side| beside(side).is_none() && !is_walled(at + side, floor)),
                    ..*floor
                }
            }));
            own.starts.push(own.floors.len() as u32);
        }
        own.floors.shrink_to_fit();
        own
    }

    /// Merges a column's strata, given lowest first. Each safe, flat top with room above is a floor.
    fn find_floors(&self, strata: &[Stratum], hull: &Hull, floors: &mut Vec<Floor>) {
        let sky = Stratum { bottom: f64::INFINITY, top: f64::INFINITY, is_floor: false, hazard: true };
        let (mut top, mut hazard_top, mut standable) = (f64::NEG_INFINITY, f64::NEG_INFINITY, false);
        for stratum in strata.iter().chain([&sky]) {
            // A hazard that is flush with a floor does not reach a body on it.
            let new_top = stratum.top - if stratum.hazard { hull.skin } else { 0.0 };
            if standable && stratum.bottom >= top - hull.skin {
                let (headroom, open) = ((stratum.bottom - top) as f32, hazard_top < top - self.give);
                floors.push(Floor { z: top, headroom, open, rim: false });
                standable = false;
            }
            if stratum.hazard {
                hazard_top = hazard_top.max(new_top);
            }
            if new_top > top + hull.skin / 2.0 {
                (top, standable) = (new_top, stratum.is_floor);
            } else if new_top > top - hull.skin / 2.0 {
                standable |= stratum.is_floor;
            }
        }
    }
}
