//! What there is to get to in a level, for one class: its floor, its corners, and the ways across it
//! that are not walks. Start with [`Survey::new`].

mod areas;
mod crossings;
mod floors;

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use glam::IVec2;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use crossings::{Crossing, fixture_crossings};

use crate::body::{Body, Flight, Physics};
use crate::geometry::{Vec2, Vec3, round_for_display};
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{Cell, Layer};
use areas::{Area, Areas};

/// Body widths between samples of the floor. A large level has them further apart.
const SPACING: f64 = 1.4;
const MAX_SAMPLES: f64 = 250_000.0;
/// The smallest areas of floor are not worth the way there, up to this share of the whole floor.
const MAX_SKIPPED: f64 = 0.0015;

/// A point on the floor.
#[derive(Clone, Copy)]
pub struct Sample {
    pub pos: Vec3,
    /// Whether a body can get here from the main part of the level, and back.
    pub is_central: bool,
    /// False in an area that is too small to be worth the way there.
    pub is_wanted: bool,
}

/// The floor that a body can get to from a start and then get on from: back to a start, or
/// to a place. So a pit with nothing in it is left out.
pub struct Survey {
    pub floor: Vec<Sample>,
    /// About how far apart the samples of `floor` are.
    pub spacing: f64,
    /// The corners that stick out furthest come first.
    pub corners: Vec<Vec3>,
    pub crossings: Vec<Crossing>,
    /// Where a body stands at each of the level's places that it can get to.
    pub places: Vec<Vec3>,
}

impl Survey {
    /// With no `starts`, the survey starts from the spawns; with no spawns, on the main floor. Each
    /// `seed` gives other samples. `None` if the body can stand nowhere.
    pub fn new(grid: &Grid, starts: &[Vec3], seed: u64) -> Option<Self> {
        let physics = grid.physics();
        let mut starts = starts.to_vec();
        if starts.is_empty() {
            let spawns = physics.level.spawns();
            starts.extend(spawns.map(|spawn| spawn.pos));
        }
        let starts = starts.into_iter().filter_map(|pos| landing(physics, pos));
        let mut starts: Vec<_> = starts.filter(|&pos| Area::at(grid, pos).is_some()).collect();
        let cells_apart = sample_spacing(grid);
        let samples = samples(grid, cells_apart, seed);
        let mut sizes = FxHashMap::<_, usize>::default();
        for &cell in &samples {
            *sizes.entry(Area::from_cell(grid, cell)).or_default() += 1;
        }
        if starts.is_empty() {
            let main = main_floor(grid, &samples);
            starts.push(grid.zones.center(main.or_else(|| grid.zones.cells_in(Layer::Free).next())?));
        }

        let places: Vec<_> =
            physics.level.places.iter().filter_map(|place| landing(physics, place.pos)).collect();
        let areas = Areas::explore(grid, &starts, &places, &sizes);
        let wanted = areas.worth_reaching(&sizes, MAX_SKIPPED);
        let mut floor = Vec::new();
        for cell in samples {
            let area = Area::from_cell(grid, cell);
            if areas.useful.contains(&area) {
                let is_central = areas.central.contains(&area);
                let is_wanted = wanted.contains(&area);
                floor.push(Sample { pos: grid.zones.center(cell), is_central, is_wanted });
            }
        }
        let corners = corners(grid).into_iter().filter(|&cell| wanted.contains(&Area::from_cell(grid, cell)));
        let is_wanted = |&pos: &Vec3| Area::at(grid, pos).is_some_and(|area| wanted.contains(&area));
        Some(Self {
            floor,
            spacing: f64::from(cells_apart) * grid.zones.cells.cell_size,
            corners: corners.map(|cell| grid.zones.center(cell)).collect(),
            crossings: areas.crossings_within(&wanted),
            places: starts.into_iter().chain(places).filter(is_wanted).collect(),
        })
    }
}

/// Where a body that is put at a position ends up, even if a jump pad or a teleporter has to take it there.
pub fn landing(physics: &Physics, pos: Vec3) -> Option<Vec3> {
    if let Ok(feet) = physics.snap_to_floor(pos) {
        return Some(feet);
    }
    let body = Body { is_grounded: false, ..Body::standing(physics.nearest_fit(pos).ok()?) };
    let flight = Flight::simulate(physics, body);
    if flight.has_landed { physics.snap_to_floor(*flight.track.last()?).ok() } else { None }
}

/// The number of cells between samples of the floor.
fn sample_spacing(grid: &Grid) -> i32 {
    let min_spacing = (grid.zones.cells_in(Layer::Free).count() as f64 / MAX_SAMPLES).sqrt();
    (SPACING * grid.physics().class.size() / grid.zones.cells.cell_size).max(min_spacing).ceil() as i32
}

/// One cell, if it is free, from each square of `side` cells in each zone. The seed picks which.
fn samples(grid: &Grid, side: i32, seed: u64) -> Vec<Cell> {
    let is_picked = |cell: &Cell| {
        let mut random =
            fastrand::Rng::with_seed(FxBuildHasher.hash_one(((cell.at / side).to_array(), seed)));
        cell.at % side == IVec2::new(random.i32(0..side), random.i32(0..side))
    };
    grid.zones.cells_in(Layer::Free).filter(is_picked).collect()
}

/// A cell of the floor that is played on. Size alone would pick the lid or the underside of a level's shell.
/// The real floor has things standing on it, which make corners, and most of it has a ceiling or no floor below.
fn main_floor(grid: &Grid, samples: &[Cell]) -> Option<Cell> {
    struct FloorScore {
        cell: Cell,
        weight: u64,
        corners: u64,
    }
    let zones = &grid.zones;
    let mut floors = BTreeMap::new();
    for &cell in samples {
        let others = || zones.column(cell.at).filter(|&other| other != cell);
        let is_roof =
            others().count() > 0 && others().all(|other| zones.center(other).z < zones.center(cell).z);
        let floor =
            floors.entry(Area::from_cell(grid, cell)).or_insert(FloorScore { cell, weight: 0, corners: 1 });
        floor.weight += if is_roof { 1 } else { 8 };
    }
    for cell in corners(grid) {
        floors.entry(Area::from_cell(grid, cell)).and_modify(|floor| floor.corners += 1);
    }
    floors.into_values().max_by_key(|floor| floor.weight * floor.corners.isqrt()).map(|floor| floor.cell)
}

/// The cells at corners, most open first. A corner counts if well over half of a ring round it is free,
/// unlike a step in a slanting wall.
fn corners(grid: &Grid) -> Vec<Cell> {
    const RING: u32 = 16;
    const MIN_FREE: usize = 11;
    let zones = &grid.zones;
    let radius = (grid.physics().class.size() / zones.cells.cell_size).max(2.0);
    let ring =
        (0..RING).map(|turn| Vec2::from_angle(std::f64::consts::TAU * f64::from(turn) / f64::from(RING)));
    let ring: Vec<_> = ring.map(|direction| (direction * radius).round().as_ivec2()).collect();
    let free_around = |cell: Cell| {
        ring.iter().filter(|&&offset| zones.has(Layer::Free, Cell { at: cell.at + offset, ..cell })).count()
    };
    let corners = zones.convex_corners(IVec2::ZERO, zones.cells.size);
    let cells = corners.into_iter().map(|(cell, _)| (free_around(cell), cell));
    let mut cells: Vec<_> = cells.filter(|&(free, _)| free >= MIN_FREE).collect();
    cells.sort_by_key(|&(free, _)| std::cmp::Reverse(free));
    cells.into_iter().map(|(_, cell)| cell).collect()
}

/// Why a level might have no floor for a class.
pub fn explain_no_floor(physics: &Physics) -> String {
    let Physics { class, level, .. } = physics;
    let size = level.collision.bounds().size();
    let width = round_for_display(class.size());
    let cause = if size.max_element() < 4.0 * class.size() {
        "The level is tiny beside it, so its scale is the likely cause: set `level.scale`"
    } else if size.truncate().min_element() < size.z / 2.0 {
        "The level stands on its edge, so the up axis is the likely cause: set `level.up`"
    } else {
        "The body's size is the likely cause: try another `--class`, or set `level.scale`"
    };
    format!(
        "the level has no floor for the class `{}`, which is {width} wide; the level spans {}. {cause}",
        class.name,
        level.format_bounds()
    )
}
