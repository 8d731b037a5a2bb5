//! The floors of each column, extracted a tile at a time as they are first asked for.

use std::sync::OnceLock;

use glam::IVec2;
use rayon::prelude::*;

use crate::body::Physics;
use crate::geometry::{CARDINALS, CellGrid, NEIGHBORS, Vec2, Vec3, cells_in_rect, round_for_display};
use crate::level::{Hull, Span, Spans};
use crate::nav::tile_table::TileTable;

/// Cells to the side of a tile.
const TILE_SIDE: i32 = 32;
/// Cells to the side of a tile with its border, which is needed to tell which of the tile's floors are open.
const BORDERED_SIDE: i32 = TILE_SIDE + 2;
const MAX_CELLS_ACROSS: f64 = (1 << 19) as f64;
/// Makes a suggested cell size round up when it is shown.
const HALF_LAST_DIGIT: f64 = 0.005;

/// A height at which the body stands safely at the center of a cell.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub z: f64,
    /// How far the body can be lifted.
    headroom: f32,
    /// Whether the body is free anywhere in the cell: the floor and its eight neighbours are all within a
    /// step of each other, and no hazard lies just below.
    pub is_open: bool,
    /// Whether on some side the floor falls away or turns to a hazard, with no wall between.
    pub is_ledge: bool,
}

impl Floor {
    /// The highest that the feet can be.
    pub fn ceiling(&self) -> f64 {
        self.z + f64::from(self.headroom)
    }

    /// Whether the body can pass between two neighbours at the height of the higher.
    pub fn has_headroom_to(&self, other: &Self, skin: f64) -> bool {
        self.z.max(other.z) <= self.ceiling().min(other.ceiling()) + skin
    }
}

/// One floor of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FloorId {
    x: i32,
    y: i32,
    /// The index in the column, from the lowest floor up.
    pub index: u32,
}

impl FloorId {
    pub fn new(cell: IVec2, index: u32) -> Self {
        Self { x: cell.x, y: cell.y, index }
    }

    pub fn cell(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }
}

/// The level has too many navcells. The message gives a cell size that would fit.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct TooLargeError(pub String);

impl TooLargeError {
    pub fn new(physics: &Physics, Vec2 { x, y }: Vec2, min_cell: f64) -> Self {
        Self(format!(
            "the level spans {}, which is {x} by {y} navcells for the class `{}` and past the limit: check \
             `level.scale`, or give the class a `cell` of at least {}",
            physics.level.format_bounds(),
            physics.class.name,
            round_for_display(min_cell / physics.class.scale + HALF_LAST_DIGIT)
        ))
    }
}

struct FloorTile {
    /// Where each cell's floors begin, and where the last one's end.
    starts: Vec<u32>,
    floors: Vec<Floor>,
}

impl FloorTile {
    fn with_capacity(floors: usize) -> Self {
        Self { starts: vec![0], floors: Vec::with_capacity(floors) }
    }

    /// `is_dropped` has an entry for each floor.
    fn without(&self, is_dropped: &[bool]) -> Self {
        let mut kept = Self::with_capacity(self.floors.len());
        for range in self.starts.windows(2) {
            let indices = (range[0] as usize..range[1] as usize).filter(|&index| !is_dropped[index]);
            kept.floors.extend(indices.map(|index| self.floors[index]));
            kept.starts.push(kept.floors.len() as u32);
        }
        kept
    }

    fn column(&self, index: usize) -> &[Floor] {
        &self.floors[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

pub struct Floors {
    physics: Physics,
    pub cells: CellGrid,
    tiles: TileTable<OnceLock<FloorTile>>,
    /// The most that the floor may rise or fall from one cell to the next and still be walked.
    pub max_step: f64,
}

impl Floors {
    pub fn new(physics: Physics) -> Result<Self, TooLargeError> {
        let bounds = physics.level.collision.bounds();
        let cell = physics.class.cell();
        // A box can stand with its center beyond the level's edge.
        let overhang = (physics.class.width / 2.0 / cell).ceil();
        let first = (bounds.min.truncate() / cell).floor() - overhang;
        let cells = (bounds.max.truncate() / cell).ceil() + overhang - first;
        if cells.max_element() > MAX_CELLS_ACROSS {
            return Err(TooLargeError::new(&physics, cells, cell * cells.max_element() / MAX_CELLS_ACROSS));
        }
        let cells = cells.as_ivec2();
        Ok(Self {
            cells: CellGrid { origin: first * cell, cell_size: cell, size: cells },
            tiles: TileTable::new(cells / TILE_SIDE + 1),
            max_step: physics.max_height_change(cell * std::f64::consts::SQRT_2) + physics.hull.skin,
            physics,
        })
    }

    /// Extracts the tiles under a rectangle of columns now, on all threads.
    pub fn extract_within(&self, [low, high]: [IVec2; 2]) {
        let tiles: Vec<_> = cells_in_rect(low / TILE_SIDE, high / TILE_SIDE).collect();
        tiles.par_iter().for_each(|tile| {
            self.column(tile * TILE_SIDE);
        });
    }

    /// The floors of a cell, lowest first.
    pub fn column(&self, cell: IVec2) -> &[Floor] {
        if !self.cells.contains(cell) {
            return &[];
        }
        let (tile, local) = (cell / TILE_SIDE, cell % TILE_SIDE);
        self.tiles
            .get(tile)
            .get_or_init(|| self.extract(tile))
            .column((local.y * TILE_SIDE + local.x) as usize)
    }

    pub fn floors_in(&self, cell: IVec2) -> impl Iterator<Item = (FloorId, &Floor)> {
        let id = move |(index, floor)| (FloorId { x: cell.x, y: cell.y, index }, floor);
        (0..).zip(self.column(cell)).map(id)
    }

    pub fn floor(&self, id: FloorId) -> &Floor {
        &self.column(id.cell())[id.index as usize]
    }

    pub fn pos(&self, id: FloorId) -> Vec3 {
        self.cells.center(id.cell()).extend(self.floor(id).z)
    }

    pub fn is_walkable(&self, a: &Floor, b: &Floor) -> bool {
        (a.z - b.z).abs() <= self.max_step && a.has_headroom_to(b, self.physics.hull.skin)
    }

    /// The index of the floor in a neighbouring column that can be walked to. It is usually `own_index`.
    #[inline]
    pub fn find_walkable(&self, from: &Floor, column: &[Floor], own_index: usize) -> Option<usize> {
        if column.get(own_index).is_some_and(|floor| self.is_walkable(from, floor)) {
            return Some(own_index);
        }
        let first = column.partition_point(|floor| from.z - floor.z > self.max_step);
        let mut within_step =
            (first..column.len()).take_while(|&index| column[index].z - from.z <= self.max_step);
        within_step.find(|&index| self.is_walkable(from, &column[index]))
    }

    fn extract(&self, tile: IVec2) -> FloorTile {
        let first = self.cells.center(tile * TILE_SIDE - 1);
        // Boxes of neighbouring cells must meet, or a thin wall could stand unseen between them.
        let hull = self.physics.hull.with_width(self.physics.class.size());
        let mut spans = Spans::new(first, self.cells.cell_size, BORDERED_SIDE as usize, &hull);
        self.physics.level.collision.geometry.rasterize(&hull, &mut spans);
        let spans_by_cell = spans.into_columns();
        let mut bordered = FloorTile::with_capacity((BORDERED_SIDE * BORDERED_SIDE) as usize);
        for column in &spans_by_cell {
            self.find_floors(column, &hull, &mut bordered.floors);
            bordered.starts.push(bordered.floors.len() as u32);
        }
        let bordered = self.without_buried(bordered, tile * TILE_SIDE - 1, &hull);

        let is_walled = |at: IVec2, floor: &Floor| {
            spans_by_cell[(at.y * BORDERED_SIDE + at.x) as usize].iter().any(|span| {
                !span.is_hazard && span.top > floor.z + hull.skin && span.bottom < floor.z + self.max_step
            })
        };
        let column = |at: IVec2| bordered.column((at.y * BORDERED_SIDE + at.x) as usize);
        let mut inner = FloorTile::with_capacity(bordered.floors.len());
        for at in cells_in_rect(IVec2::ONE, IVec2::splat(TILE_SIDE)) {
            inner.floors.extend(column(at).iter().enumerate().map(|(index, floor)| {
                let beside = |side: IVec2| {
                    let column = column(at + side);
                    Some(&column[self.find_walkable(floor, column, index)?])
                };
                let heights = NEIGHBORS.into_iter().try_fold((floor.z, floor.z), |(low, high), side| {
                    beside(side).map(|next| (low.min(next.z), high.max(next.z)))
                });
                Floor {
                    is_open: floor.is_open && heights.is_some_and(|(low, high)| high - low <= self.max_step),
                    is_ledge: heights.is_none()
                        && CARDINALS
                            .into_iter()
                            .any(|side| beside(side).is_none() && !is_walled(at + side, floor)),
                    ..*floor
                }
            }));
            inner.starts.push(inner.floors.len() as u32);
        }
        inner.floors.shrink_to_fit();
        inner
    }

    /// Drops the floors that are inside a closed solid from a tile with its border, which starts at `first_cell`.
    fn without_buried(&self, tile: FloorTile, first_cell: IVec2, hull: &Hull) -> FloorTile {
        let geometry = &self.physics.level.collision.geometry;
        // No surface lies between two free boxes that overlap, so a floor can mostly take its neighbour's answer.
        let do_boxes_overlap = self.cells.cell_size < 2.0 * (hull.half_size.x - hull.skin);
        let mut is_buried = Vec::with_capacity(tile.floors.len());
        for y in 0..BORDERED_SIDE {
            let mut neighbors = 0..0;
            for x in 0..BORDERED_SIDE {
                let start = is_buried.len();
                for floor in tile.column((y * BORDERED_SIDE + x) as usize) {
                    // A neighbour whose ceiling is below this floor is below the floors to come too.
                    while !neighbors.is_empty()
                        && tile.floors[neighbors.start].ceiling() + hull.skin < floor.z
                    {
                        neighbors.start += 1;
                    }
                    let joined = neighbors
                        .clone()
                        .find(|&other| floor.has_headroom_to(&tile.floors[other], hull.skin));
                    is_buried.push(match joined {
                        Some(other) if do_boxes_overlap => is_buried[other],
                        _ => {
                            let feet = self.cells.center(first_cell + IVec2::new(x, y)).extend(floor.z);
                            geometry.is_inside_solid(hull.center(feet))
                        }
                    });
                }
                neighbors = start..is_buried.len();
            }
        }
        if is_buried.contains(&true) { tile.without(&is_buried) } else { tile }
    }

    /// Merges a column's spans, given lowest first. Each safe, flat top with room above is a floor.
    fn find_floors(&self, spans: &[Span], hull: &Hull, floors: &mut Vec<Floor>) {
        let sky = Span { bottom: f64::INFINITY, top: f64::INFINITY, is_floor: false, is_hazard: true };
        let mut top = f64::NEG_INFINITY;
        let mut hazard_top = f64::NEG_INFINITY;
        let mut is_standable = false;
        for span in spans.iter().chain([&sky]) {
            // A hazard that is flush with a floor does not reach a body on it.
            let new_top = span.top - if span.is_hazard { hull.skin } else { 0.0 };
            if is_standable && span.bottom >= top - hull.skin {
                let headroom = (span.bottom - top) as f32;
                let is_open = hazard_top < top - self.max_step;
                floors.push(Floor { z: top, headroom, is_open, is_ledge: false });
                is_standable = false;
            }
            if span.is_hazard {
                hazard_top = hazard_top.max(new_top);
            }
            if new_top > top + hull.skin / 2.0 {
                top = new_top;
                is_standable = span.is_floor;
            } else if new_top > top - hull.skin / 2.0 {
                is_standable |= span.is_floor;
            }
        }
    }
}
