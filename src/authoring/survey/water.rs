//! The swims between spots on the bottom of deep water, and between those and the shore.

use glam::IVec2;
use rayon::prelude::*;
use rstar::RTree;
use rustc_hash::FxHashSet;

use super::Crossing;
use super::fixtures::{crossing, floors_in};
use crate::body::{Leg, Move, confirm};
use crate::geometry::{Vec3, between, raised};
use crate::nav::grid::Pathfinder;

/// Body widths between spots; more in a large lake, which has about this many.
const SPACING: f64 = 3.0;
const MOST_SPOTS: f64 = 400.0;
/// How many of its nearest each spot is tried against.
const NEIGHBOURS: usize = 8;

pub fn swims(grid: &Pathfinder) -> Vec<Crossing> {
    let physics = &grid.physics().unobstructed();
    let class = &physics.class;
    let places = physics.level.places.iter().map(|place| place.pos);
    let (mut wet, mut shore) = (Vec::from_iter(places), Vec::new());
    for water in physics.level.fixtures.waters.iter().filter(|_| physics.can_swim()) {
        let spacing =
            (SPACING * class.size()).max((water.size().truncate().element_product() / MOST_SPOTS).sqrt());
        let counts = (water.size() / spacing.min(water.size().max_element())).ceil().max(Vec3::ONE);
        for column in between(IVec2::ZERO, counts.truncate().as_ivec2() - 1) {
            let at = |layer: u32| {
                water.min + water.size() * (column.as_dvec2().extend(layer.into()) + 0.5) / counts
            };
            wet.extend((0..counts.z as u32).map(|layer| raised(at(layer), -class.height / 2.0)));
        }
        let banks = water.grown(Vec3::new(2.0 * class.size(), 2.0 * class.size(), class.height));
        let mut taken = FxHashSet::default();
        let cells = floors_in(grid, banks, |_| 0.0)
            .into_iter()
            .enumerate()
            .flat_map(|(index, floor)| floor.into_iter().map(move |pos| (index, pos)));
        shore.extend(
            cells
                .filter(|&(floor, pos)| taken.insert((floor, (pos / spacing).floor().as_ivec3())))
                .map(|(_, pos)| pos),
        );
    }
    let mut taken = FxHashSet::default();
    let wet = wet.into_iter().filter_map(|pos| physics.berth(pos).ok()).map(|pos| class.tidy(pos));
    let wet: Vec<_> = wet
        .filter(|&pos| physics.is_swimming(pos) && taken.insert(pos.to_array().map(f64::to_bits)))
        .collect();

    let tree = RTree::bulk_load(wet.iter().map(Vec3::to_array).collect());
    let around = |from: Vec3, count: usize| {
        let others =
            tree.nearest_neighbor_iter(from.to_array()).take(4 * NEIGHBOURS).map(|&to| Vec3::from(to));
        let seen = others.filter(move |&to| to != from && physics.sees(from, to));
        seen.take(count).flat_map(move |to| [[from, to], [to, from]])
    };
    let shore = shore.into_iter().map(|pos| class.tidy(physics.eased(pos, class.size() / 2.0)));
    let pairs =
        wet.iter().flat_map(|&from| around(from, NEIGHBOURS)).chain(shore.flat_map(|from| around(from, 2)));
    let mut taken = FxHashSet::default();
    let pairs: Vec<_> =
        pairs.filter(|pair| taken.insert(pair.map(|pos| pos.to_array().map(f64::to_bits)))).collect();
    let swim = |[from, to]: [Vec3; 2]| {
        Some(crossing(from, to, confirm(physics, Leg { from, to, by: Move::Swim }).ok()?))
    };
    pairs.into_par_iter().filter_map(swim).collect()
}
