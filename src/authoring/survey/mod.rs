//! What there is to get to in a level, for one class: its floor, its corners, and the ways across it
//! that are not walks. Start with [`Survey::new`].

mod areas;
mod samples;

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::body::{Body, Flight, Physics};
use crate::geometry::{Vec3, round_for_display};
use crate::level::FixtureId;
use crate::nav::mesh::{Crossing, Link, LinkKinds, MeshOptions, NavMesh, PolygonId};
use crate::nav::navcells::TooLargeError;
use areas::{Area, AreaMap, Areas};
use samples::samples_in;

/// The smallest areas of floor are not worth the way there, up to this share of the whole floor.
const MAX_SKIPPED: f64 = 0.0015;
/// A leap within one area is worth having if the walk round it is this many times as long as the leap is dear,
/// and takes so many seconds more.
const MIN_LEAP_GAIN: f64 = 1.25;
const MIN_SECONDS_SAVED: f64 = 0.75;

/// A point on the floor.
#[derive(Clone, Copy)]
pub struct Sample {
    pub pos: Vec3,
    /// Whether a body can get here from the main part of the level, and back.
    pub is_central: bool,
    /// False in an area that is too small to be worth the way there.
    pub is_wanted: bool,
}

#[derive(Debug)]
pub enum SurveyError {
    TooLarge(TooLargeError),
    /// The body can stand nowhere.
    NoFloor,
}

/// The floor that a body can get to from a start and then get on from: back to a start, or
/// to a place. So a pit with nothing in it is left out.
pub struct Survey<'a> {
    pub floor: Vec<Sample>,
    /// About how far apart the samples of `floor` are.
    pub spacing: f64,
    /// Where a body stands at each of the level's places and buttons that it can get to.
    pub places: Vec<Vec3>,
    map: AreaMap<'a>,
    useful: BTreeSet<Area>,
    wanted: BTreeSet<Area>,
}

impl<'a> Survey<'a> {
    /// With no `starts`, the survey starts from the spawns; with no spawns, on the main floor. Each
    /// `seed` gives other samples.
    pub fn new(mesh: &'a NavMesh, starts: &[Vec3], seed: u64) -> Result<Self, SurveyError> {
        let (physics, tiles) = (mesh.physics(), mesh.tiles());
        let map = AreaMap { mesh, islands: mesh.islands().map_err(SurveyError::TooLarge)? };
        let mut starts = starts.to_vec();
        if starts.is_empty() {
            starts.extend(physics.level.spawns().map(|spawn| spawn.pos));
        }
        let starts = starts.into_iter().filter_map(|pos| landing(physics, pos));
        let mut starts: Vec<_> = starts.filter(|&pos| map.at(pos).is_some()).collect();

        let islands = map.islands.all();
        let spacing = samples::spacing(tiles, islands.iter().flatten().copied());
        let sample = |island: &Vec<PolygonId>| {
            island.iter().flat_map(|&it| samples_in(tiles, it, spacing, seed)).collect()
        };
        let samples: Vec<Vec<Vec3>> = islands.par_iter().map(sample).collect();
        let sizes: FxHashMap<_, _> =
            (0..).zip(&samples).map(|(island, it)| (Area::Island(island), it.len())).collect();
        if starts.is_empty() {
            starts.push(main_floor(&map, &samples).ok_or(SurveyError::NoFloor)?);
        }

        let mut places: Vec<_> =
            physics.level.places.iter().filter_map(|place| landing(physics, place.pos)).collect();
        places.extend(mesh.network.fixtures().presses.iter().map(|(_, press)| press.leg.from));
        // Whoever describes a fixture wants it used, though it lead to a dead end.
        let is_described = |&id: &FixtureId| physics.level.fixtures.get(id).label().is_from_keys;
        let described =
            mesh.fixture_crossings().filter(|it| physics.fixtures_on(&it.leg).iter().any(is_described));
        let ends: Vec<_> = described.map(|it| it.leg.to).chain(places.iter().copied()).collect();
        let areas = Areas::explore(&map, &starts, &ends, &sizes);
        let wanted = areas.worth_reaching(&sizes, MAX_SKIPPED);
        let mut floor = Vec::new();
        for (area, samples) in
            (0..).map(Area::Island).zip(samples).filter(|(area, _)| areas.useful.contains(area))
        {
            let (is_central, is_wanted) = (areas.central.contains(&area), wanted.contains(&area));
            floor.extend(samples.into_iter().map(|pos| Sample { pos, is_central, is_wanted }));
        }
        let is_wanted =
            |&pos: &Vec3| map.at(pos).map_or(physics.is_swimming(pos), |area| wanted.contains(&area));
        let places = starts.into_iter().chain(places).filter(is_wanted).collect();
        Ok(Self { floor, spacing, places, map, useful: areas.useful, wanted })
    }

    /// The polygons of the whole floor.
    pub fn polygons(&self) -> impl Iterator<Item = PolygonId> {
        self.useful.iter().flat_map(|area| self.map.polygons(area)).copied().filter(|it| !it.is_spot())
    }

    /// The corners that stick out furthest come first.
    pub fn corners(&self) -> Vec<Vec3> {
        let wanted = self.wanted.iter().flat_map(|area| self.map.polygons(area)).copied();
        samples::corners(self.map.mesh.tiles(), &wanted.filter(|it| !it.is_spot()).collect::<Vec<_>>())
    }

    /// The proved ways between the wanted areas, and those within one that save a walk.
    pub fn crossings(&self) -> Vec<Crossing> {
        let network = &self.map.mesh.network;
        self.links().into_par_iter().filter_map(|link| network.usable(link, LinkKinds::ALL)).collect()
    }

    /// As [`Self::crossings`], before their proofs.
    pub fn links(&self) -> Vec<&'a Link> {
        let mesh = self.map.mesh;
        let class = &mesh.physics().class;
        let saves_a_walk = |link: &Link| {
            let max_cost = MIN_LEAP_GAIN * link.min_cost + MIN_SECONDS_SAVED * class.speed;
            !link.is_leap
                || mesh.path(link.from, link.to, &MeshOptions { max_cost, ..MeshOptions::WALKS }).is_err()
        };
        let links_from = |&from: &Area| {
            let is_worth_having = move |&(to, link): &(Area, &Link)| {
                self.wanted.contains(&to) && (to != from || saves_a_walk(link))
            };
            self.map.links_from(from).into_par_iter().filter(is_worth_having).map(|(_, link)| link)
        };
        self.wanted.par_iter().flat_map(links_from).collect()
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

/// A spot on the floor that is played on. Size alone would pick the lid or the underside of a level's shell.
/// The real floor has things standing on it, which make corners, and most of it has a ceiling or no floor below.
fn main_floor(map: &AreaMap, samples: &[Vec<Vec3>]) -> Option<Vec3> {
    let tiles = map.mesh.tiles();
    let gap = tiles.height_tolerance();
    let weight = |pos: &Vec3| {
        let has_floor = |heights| tiles.floor_at(pos.truncate(), heights).is_some();
        let is_roof = has_floor(f64::NEG_INFINITY..pos.z - gap) && !has_floor(pos.z + gap..f64::INFINITY);
        if is_roof { 1 } else { 8 }
    };
    let score = |&(island, samples): &(&Vec<PolygonId>, &Vec<Vec3>)| {
        samples.iter().map(weight).sum::<usize>() * (samples::corners(tiles, island).len() + 1)
    };
    let (island, samples) = map.islands.all().iter().zip(samples).max_by_key(score)?;
    Some(
        samples
            .first()
            .copied()
            .unwrap_or_else(|| tiles.nearest_in(island[0], tiles.polygon(island[0]).bounds[0]).pos),
    )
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
