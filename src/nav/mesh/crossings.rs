//! The crossings through fixtures and water.
//!
//! Each kind of link in `body::moves` gives its [`Site`]s. This file knows no kind: it picks ends on the
//! floors at each site, and keeps the legs that can be proved.

use rayon::prelude::*;
use rstar::RTree;
use rustc_hash::FxHashSet;

use super::spots::{SEARCH_RANGE, best_spots, floors_beside, floors_in, link_end};
use super::tiles::Tiles;
use crate::body::{Flight, Leg, Move, Physics, Proof, Shore, Site};
use crate::body::{prove_by_fixture, prove_leg, prove_straight, prove_through, sites, spots_under_water};
use crate::geometry::{Aabb, Vec3};

/// How many floors a thrown body tries to steer to, besides the one that it would land on.
const MAX_LANDINGS: usize = 12;
/// How many of its nearest neighbours each spot is tried against.
const NEIGHBORS: usize = 8;

/// A proved leg that no walk could replace.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub leg: Leg,
    pub seconds: f64,
}

impl Crossing {
    pub(super) fn new(from: Vec3, to: Vec3, proof: Proof) -> Self {
        Self { leg: Leg { from, to, movement: proof.movement }, seconds: proof.seconds }
    }
}

/// Every crossing through a fixture or water, whether or not a body can get to it.
pub fn fixture_crossings(tiles: &Tiles) -> Vec<Crossing> {
    let physics = &tiles.physics.unobstructed();
    let crossings_at = |site| match site {
        Site::Trigger { bounds, movement, spread } => {
            through_trigger(tiles, physics, bounds, movement, spread)
        }
        Site::Shaft(bounds) => along_shaft(tiles, physics, bounds),
        Site::Stops(stops) => between_stops(tiles, physics, &stops),
        Site::Leg(Leg { from, to, movement }) => match prove_straight(physics, from, to) {
            Ok(proof) if proof.movement == movement => vec![Crossing::new(from, to, proof)],
            _ => Vec::new(),
        },
        Site::Spots { spots, shores, movement } => among_spots(tiles, physics, &spots, &shores, movement),
    };
    sites(physics).into_par_iter().flat_map_iter(crossings_at).collect()
}

/// From each floor beside a trigger: to where the body comes down, and to the floors that it can steer to.
fn through_trigger(
    tiles: &Tiles,
    physics: &Physics,
    trigger: Aabb,
    movement: Move,
    spread: f64,
) -> Vec<Crossing> {
    let class = &physics.class;
    let crossings_from = |from: Vec3| {
        let flight = Flight::through_trigger(physics, from, movement)?;
        let last = *flight.track.last()?;
        let apex = *flight.track.iter().max_by(|a, b| a.z.total_cmp(&b.z))?;
        let best_end = if flight.has_landed { last } else { apex };
        let around = Aabb::from_points([apex, best_end, last.with_z(last.z.max(trigger.min.z))]);
        let landings = floors_in(tiles, around.expanded(Vec3::new(spread, spread, class.step)), |pos| {
            pos.distance(best_end)
        });
        let is_worth_it =
            |to: &Vec3| to.distance(from) > SEARCH_RANGE * class.size() || to.z - from.z > class.max_climb();
        let crossing_to =
            |to| Some(Crossing::new(from, to, prove_through(physics, from, to, movement, &flight)?));
        let found: Vec<_> = landings
            .iter()
            .take(1 + MAX_LANDINGS)
            .filter_map(|floor| {
                best_spots(physics, floor, 3).into_iter().filter(is_worth_it).find_map(crossing_to)
            })
            .collect();
        if found.is_empty() { None } else { Some(found) }
    };
    floors_beside(tiles, trigger)
        .iter()
        .filter_map(|floor| best_spots(physics, floor, 4).into_iter().find_map(crossings_from))
        .flatten()
        .collect()
}

/// Both ways between each two floors that are at different heights beside a shaft.
fn along_shaft(tiles: &Tiles, physics: &Physics, shaft: Aabb) -> Vec<Crossing> {
    let mut ends: Vec<_> =
        floors_beside(tiles, shaft).iter().flat_map(|floor| best_spots(physics, floor, 3)).collect();
    ends.extend(spots_under_water(physics, shaft));
    ends.par_iter()
        .flat_map(|&from| ends.par_iter().map(move |&to| (from, to)))
        .filter(|(from, to)| (from.z - to.z).abs() > physics.class.max_climb())
        .filter_map(|(from, to)| Some(Crossing::new(from, to, prove_by_fixture(physics, from, to)?)))
        .collect()
}

/// One way from each floor beside a deck's stops to each other floor, unless a straight walk does as well.
fn between_stops(tiles: &Tiles, physics: &Physics, stops: &[Aabb]) -> Vec<Crossing> {
    let floors = stops.iter().flat_map(|&stop| floors_beside(tiles, stop));
    let floors: Vec<_> = floors.map(|floor| best_spots(physics, &floor, 3)).collect();
    let is_walk = |from, to| {
        tiles.locate(from).zip(tiles.locate(to)).is_some_and(|(a, b)| tiles.is_straight_walk(a, b))
    };
    let ride = |(starts, ends): (&Vec<Vec3>, &Vec<Vec3>)| {
        let mut pairs = starts.iter().flat_map(|&from| ends.iter().map(move |&to| (from, to)));
        let is_needed = starts != ends && !is_walk(starts[0], ends[0]);
        is_needed.then(|| {
            pairs.find_map(|(from, to)| Some(Crossing::new(from, to, prove_by_fixture(physics, from, to)?)))
        })?
    };
    floors
        .par_iter()
        .flat_map(|starts| floors.par_iter().map(move |ends| (starts, ends)))
        .filter_map(ride)
        .collect()
}

/// Both ways between each spot and the nearest that it sees, and between the shores and their nearest spots.
fn among_spots(
    tiles: &Tiles,
    physics: &Physics,
    spots: &[Vec3],
    shores: &[Shore],
    movement: Move,
) -> Vec<Crossing> {
    let tree = RTree::bulk_load(spots.iter().map(Vec3::to_array).collect());
    let mut legs = Vec::new();
    let mut seen = FxHashSet::default();
    let mut join_to_nearest = |pos: Vec3, count: usize| {
        let nearest =
            tree.nearest_neighbor_iter(pos.to_array()).take(4 * NEIGHBORS).map(|&spot| Vec3::from(spot));
        for spot in nearest.filter(|&spot| spot != pos && physics.sees(pos, spot)).take(count) {
            for [from, to] in [[pos, spot], [spot, pos]] {
                if seen.insert([from, to].map(|end| end.to_array().map(f64::to_bits))) {
                    legs.push(Leg { from, to, movement });
                }
            }
        }
    };
    for &spot in spots {
        join_to_nearest(spot, NEIGHBORS);
    }
    for shore in shores {
        for floor in floors_in(tiles, shore.bounds, |_| 0.0) {
            let mut sampled = FxHashSet::default();
            for pos in floor {
                if sampled.insert((pos / shore.spacing).floor().as_ivec3()) {
                    join_to_nearest(link_end(physics, pos), 2);
                }
            }
        }
    }
    legs.into_par_iter()
        .filter_map(|leg| Some(Crossing::new(leg.from, leg.to, prove_leg(physics, leg).ok()?)))
        .collect()
}
