//! What there is to get to in a level, for one class: its floor, its corners, and the ways across it
//! that are not walks.

mod areas;
mod fixtures;
mod water;

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use glam::IVec2;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use fixtures::fixture_crossings;

use crate::body::{Body, Leg, Physics};
use crate::geometry::{Vec2, Vec3};
use crate::nav::grid::Pathfinder;
use crate::nav::grid::zones::{Cell, Layer};
use areas::{Area, Areas};

/// Body widths between samples of the floor. A large level has them further apart.
const SPACING: f64 = 1.4;
const MOST_SAMPLES: f64 = 250_000.0;
/// The smallest scraps of floor are not worth the way there, up to this share of it all.
const SCRAPS: f64 = 0.0015;

/// A proved leg that no walk could stand in for.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub leg: Leg,
    pub seconds: f64,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub pos: Vec3,
    /// Whether a body can get here from the main part of the level, and back.
    pub is_central: bool,
    /// False on a scrap.
    pub is_wanted: bool,
}

/// It holds the floor that a body can get to from a start and then get on from: back to a start, or
/// to a place. So a pit with nothing in it is left out.
pub struct Survey {
    pub floor: Vec<Sample>,
    /// About how far apart those are.
    pub spacing: f64,
    /// Those that stick out furthest come first.
    pub corners: Vec<Vec3>,
    pub crossings: Vec<Crossing>,
    /// Where a body stands at each of the level's places that it can get to.
    pub places: Vec<Vec3>,
}

impl Survey {
    /// With no `starts`, it starts from the spawns; with none of those, on the main floor. Each
    /// `seed` gives other samples. `None` if the body can stand nowhere.
    pub fn new(grid: &Pathfinder, starts: &[Vec3], seed: u64) -> Option<Self> {
        let physics = grid.physics().clone();
        let places = || physics.level.places.iter();
        let spawns =
            places().filter(|place| place.kind == "spawn" && starts.is_empty()).map(|place| place.pos);
        let starts = starts.iter().copied().chain(spawns).filter_map(|pos| landing(&physics, pos));
        let mut starts: Vec<_> = starts.filter(|&pos| Area::at(grid, pos).is_some()).collect();
        let (samples, stride) = samples(grid, seed);
        let mut sizes = FxHashMap::<_, usize>::default();
        samples.iter().for_each(|&cell| *sizes.entry(Area::of(grid, cell)).or_default() += 1);
        if starts.is_empty() {
            let main = main_floor(grid, &samples);
            starts.push(grid.zones.middle(main.or_else(|| grid.zones.each(Layer::Free).next())?));
        }

        let places: Vec<_> = places().filter_map(|place| landing(&physics, place.pos)).collect();
        let areas = Areas::explore(grid, &starts, &places, &sizes);
        let wanted = areas.worth_reaching(&sizes, SCRAPS);
        let sample = |cell: Cell| {
            let area = Area::of(grid, cell);
            let (is_central, is_wanted) = (areas.central.contains(&area), wanted.contains(&area));
            areas.useful.contains(&area).then(|| Sample {
                pos: grid.zones.middle(cell),
                is_central,
                is_wanted,
            })
        };
        Some(Self {
            floor: samples.into_iter().filter_map(sample).collect(),
            spacing: f64::from(stride) * grid.zones.cells.side,
            corners: corners(grid)
                .into_iter()
                .filter(|&cell| wanted.contains(&Area::of(grid, cell)))
                .map(|cell| grid.zones.middle(cell))
                .collect(),
            crossings: areas.crossings_within(&wanted),
            places: starts
                .into_iter()
                .chain(places)
                .filter(|&pos| Area::at(grid, pos).is_some_and(|area| wanted.contains(&area)))
                .collect(),
        })
    }
}

/// Where a body that is put at a position ends up, if a jump pad or a teleporter has to take it there.
pub fn landing(physics: &Physics, pos: Vec3) -> Option<Vec3> {
    physics.berth(pos).ok().or_else(|| {
        let flight = physics.drift(Body { grounded: false, ..Body::standing(physics.room_near(pos).ok()?) });
        physics.berth(*flight.track.last().filter(|_| flight.lands)?).ok()
    })
}

/// One free cell from each square of each zone, at a spot in it that the seed picks; and the squares' side.
fn samples(grid: &Pathfinder, seed: u64) -> (Vec<Cell>, i32) {
    let zones = &grid.zones;
    let sparsest = (zones.each(Layer::Free).count() as f64 / MOST_SAMPLES).sqrt();
    let stride = (SPACING * grid.physics().class.size() / zones.cells.side).max(sparsest).ceil() as i32;
    let is_picked = |cell: &Cell| {
        let mut random =
            fastrand::Rng::with_seed(FxBuildHasher.hash_one(((cell.at / stride).to_array(), seed)));
        cell.at % stride == IVec2::new(random.i32(0..stride), random.i32(0..stride))
    };
    (zones.each(Layer::Free).filter(is_picked).collect(), stride)
}

/// Size alone would pick the lid or the underside of a level's shell. A floor that is played on has
/// things standing on it, and most of it has a ceiling or no floor below.
fn main_floor(grid: &Pathfinder, samples: &[Cell]) -> Option<Cell> {
    let (zones, mut floors) = (&grid.zones, BTreeMap::new());
    for &cell in samples {
        let others = || zones.column(cell.at).filter(|&other| other != cell);
        let is_roof =
            others().count() > 0 && others().all(|other| zones.middle(other).z < zones.middle(cell).z);
        floors.entry(Area::of(grid, cell)).or_insert((0, 1, cell)).0 += if is_roof { 1 } else { 8 };
    }
    for cell in corners(grid) {
        floors.entry(Area::of(grid, cell)).and_modify(|(_, corners, _)| *corners += 1);
    }
    floors.into_values().max_by_key(|&(size, corners, _)| size * u64::isqrt(corners)).map(|(.., cell)| cell)
}

/// A corner counts if well over half of a ring round it is free, unlike a step in a slanting wall.
fn corners(grid: &Pathfinder) -> Vec<Cell> {
    const RING: u32 = 16;
    let (zones, physics) = (&grid.zones, grid.physics());
    let radius = (physics.class.size() / zones.cells.side).max(2.0);
    let ring =
        (0..RING).map(|turn| Vec2::from_angle(std::f64::consts::TAU * f64::from(turn) / f64::from(RING)));
    let ring: Vec<_> = ring.map(|direction| (direction * radius).round().as_ivec2()).collect();
    let room = |cell: Cell| {
        ring.iter().filter(|&&offset| zones.has(Layer::Free, Cell { at: cell.at + offset, ..cell })).count()
    };
    let cells = zones.corners(IVec2::ZERO, zones.cells.size).into_iter().map(|(cell, _)| (room(cell), cell));
    let mut cells: Vec<_> = cells.filter(|&(room, _)| room >= 11).collect();
    cells.sort_by_key(|&(room, _)| std::cmp::Reverse(room));
    cells.into_iter().map(|(_, cell)| cell).collect()
}

/// Why a level might have no floor for a class.
pub fn why_no_floor(physics: &Physics) -> String {
    let (class, level) = (&physics.class, &physics.level);
    let (size, width) = (level.collision.bounds().size(), crate::geometry::amount(class.size()));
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
        level.show_bounds()
    )
}
