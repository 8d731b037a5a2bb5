//! The exact shortest walk over a navmesh, by A* from corner to corner. It is far too slow for a game.

use std::collections::HashMap;

use waypost::bench::{MeshPoint, Tiles, Vec3};

/// Lengths are whole numbers of this share of a unit, for the `pathfinding` crate.
const STEPS: f64 = 1e6;

pub struct Shortest<'a> {
    tiles: &'a Tiles,
    corners: Vec<MeshPoint>,
    /// Whether a straight walk joins two corners, for those that have been tried.
    sight: HashMap<(usize, usize), bool>,
}

impl<'a> Shortest<'a> {
    /// For the floor that walks join to `seeds`.
    pub fn new(tiles: &'a Tiles, seeds: impl IntoIterator<Item = Vec3>) -> Self {
        let wall_ends = |polygon| {
            tiles.walls(polygon).into_iter().flatten().map(move |end| tiles.nearest_in(polygon, end))
        };
        Self {
            tiles,
            corners: tiles.floor_around(seeds).into_iter().flat_map(wall_ends).collect(),
            sight: HashMap::new(),
        }
    }

    /// The length as seen from above. `known` is that of some walk between the ends.
    pub fn length(&mut self, from: Vec3, to: Vec3, known: f64) -> f64 {
        let Self { tiles, corners, sight } = self;
        let ends = [from, to].map(|end| tiles.locate(end).unwrap());
        let (start, goal) = (corners.len(), corners.len() + 1);
        let point = |index: usize| corners.get(index).copied().unwrap_or_else(|| ends[index - start]);
        let distance = |a: usize, b: usize| point(a).pos.truncate().distance(point(b).pos.truncate());
        let near: Vec<_> =
            (0..=goal).filter(|&it| distance(start, it) + distance(it, goal) <= known * 1.001).collect();
        let successors = |&here: &usize| -> Vec<_> {
            let may_help = |&&next: &&usize| {
                distance(start, here) + distance(here, next) + distance(next, goal) <= known * 1.001
            };
            let is_seen = |&&next: &&usize| {
                let test = || tiles.is_straight_walk(point(here), point(next));
                if here.max(next) < start { *sight.entry((here, next)).or_insert_with(test) } else { test() }
            };
            near.iter()
                .filter(may_help)
                .filter(is_seen)
                .map(|&next| (next, (distance(here, next) * STEPS) as u64))
                .collect()
        };
        let found = pathfinding::prelude::astar(
            &start,
            successors,
            |&it| (distance(it, goal) * STEPS) as u64,
            |&it| it == goal,
        );
        found.expect("a walk is known").1 as f64 / STEPS
    }
}
