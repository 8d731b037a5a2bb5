//! Spreading over the navcells from a position, cheapest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Ground;
use super::floors::{Floor, Spot};
use crate::geometry::{NEIGHBOURS, Vec3};

/// A flood gives up after this many navcells, which bounds its time and memory on any level.
const MOST_SPOTS: usize = 600_000;

/// How a body gets from a navcell to its neighbour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passage {
    Walk,
    Drop,
    Hop,
    /// It does not: the ledge is too high. Only explanations go this way.
    TooHigh,
}

/// Whether a body leaves a position or comes to it. Drops make the two differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Leaving,
    Arriving,
}

impl Direction {
    /// The end of a route at which a body goes this way.
    pub fn end_name(self) -> &'static str {
        if self == Self::Leaving { "start" } else { "goal" }
    }
}

struct Visit {
    cost: f64,
    parent: Option<(Spot, Passage)>,
    settled: bool,
}

/// Yields each navcell that can be reached, with the cost of getting there as a length.
pub struct Flood<'a> {
    ground: &'a Ground,
    direction: Direction,
    target: Option<Vec3>,
    /// The middle and radius of the area in which ledges that are too high may be climbed.
    lenient_within: Option<(Vec3, f64)>,
    visits: FxHashMap<Spot, Visit>,
    /// The bits of a float that is not negative sort as the float does.
    frontier: BinaryHeap<Reverse<(u64, Spot)>>,
}

impl<'a> Flood<'a> {
    pub fn new(ground: &'a Ground, source: Vec3, direction: Direction) -> Self {
        let (visits, frontier) = Default::default();
        let mut flood = Self { ground, direction, target: None, lenient_within: None, visits, frontier };
        for spot in ground.spots_near(source) {
            let pos = ground.floors.pos(spot);
            flood.offer(spot, pos, pos.distance(source), None);
        }
        flood
    }

    pub fn lenient_within(self, middle: Vec3, radius: f64) -> Self {
        Self { lenient_within: Some((middle, radius)), ..self }
    }

    /// The cheapest trail between the source and `target`, if there is one that costs at most `limit`.
    pub fn reach(mut self, target: Vec3, limit: f64) -> Option<Vec<(Vec3, Passage)>> {
        let ends: Vec<_> = self.ground.spots_near(target).collect();
        ends.first()?;
        self.target = Some(target);
        let floors = &self.ground.floors;
        let mut affordable =
            self.by_ref().take_while(|&(spot, cost)| cost + floors.pos(spot).distance(target) <= limit);
        let (end, _) = affordable.find(|(spot, _)| ends.contains(spot))?;
        Some(self.trail(end))
    }

    /// The navcells between the source and a spot that was yielded, in the order of travel, each
    /// with the passage that leads to it.
    pub fn trail(&self, end: Spot) -> Vec<(Vec3, Passage)> {
        let parent = |spot: &Spot| self.visits[spot].parent;
        let spots: Vec<_> = std::iter::successors(Some(end), |spot| Some(parent(spot)?.0)).collect();
        let mut passages: Vec<_> =
            spots.iter().map(|spot| parent(spot).map_or(Passage::Walk, |(_, by)| by)).collect();
        if self.direction == Direction::Arriving {
            passages.rotate_right(1);
        }
        let mut trail: Vec<_> =
            spots.iter().map(|&spot| self.ground.floors.pos(spot)).zip(passages).collect();
        if self.direction == Direction::Leaving {
            trail.reverse();
        }
        trail
    }

    fn offer(&mut self, spot: Spot, pos: Vec3, cost: f64, parent: Option<(Spot, Passage)>) {
        let visit = Visit { cost, parent, settled: false };
        match self.visits.entry(spot) {
            Entry::Occupied(known) if known.get().settled || known.get().cost <= cost => return,
            entry => entry.insert_entry(visit),
        };
        let estimate = self.target.map_or(0.0, |target| pos.distance(target));
        self.frontier.push(Reverse(((cost + estimate).to_bits(), spot)));
    }

    /// The passage between neighbours, and what it costs beyond its length.
    fn passage(&self, here: &Floor, there: &Floor, pos: Vec3) -> Option<(Passage, f64)> {
        let (class, floors) = (&self.ground.physics.class, &self.ground.floors);
        let rise = if self.direction == Direction::Leaving { there.z - here.z } else { here.z - there.z };
        let lenient = || self.lenient_within.is_some_and(|(middle, radius)| pos.distance(middle) <= radius);
        if floors.walkable_between(here, there) {
            // Keeping off walls and edges leaves the trail room to be straightened.
            Some((Passage::Walk, if there.open || class.width == 0.0 { 0.0 } else { class.cell() / 2.0 }))
        } else if !here.shares_air_with(there, self.ground.physics.hull.skin) {
            None
        } else if rise < 0.0 {
            (-rise <= class.max_drop).then_some((Passage::Drop, 2.0 * class.size()))
        } else if rise <= 0.9 * class.climb() {
            Some((Passage::Hop, 4.0 * class.size()))
        } else {
            (rise <= class.climb() + class.height && lenient())
                .then_some((Passage::TooHigh, 4.0 * class.size() + 2.0 * rise))
        }
    }

    fn spread_from(&mut self, spot: Spot, cost: f64) {
        let Ground { floors, physics } = self.ground;
        let (here, pos) = (floors.floor(spot), floors.pos(spot));
        let hull = physics.hull.with_width(physics.class.size());
        let mut walked = [false; 4];
        for (index, side) in NEIGHBOURS.into_iter().enumerate() {
            let diagonal = index >= 4;
            if diagonal && !(walked[index - 4] && walked[(index - 3) % 4]) {
                continue;
            }
            for (next, there) in floors.spots(spot.cell() + side) {
                let Some((passage, toll)) = self.passage(here, there, pos) else { continue };
                let next_pos = floors.cells.middle(next.cell()).extend(there.z);
                if physics.level.obstructions().holding(&hull, next_pos).is_some() {
                    continue;
                } else if !diagonal {
                    walked[index] |= passage == Passage::Walk;
                } else if passage != Passage::Walk {
                    continue;
                }
                self.offer(next, next_pos, cost + pos.distance(next_pos) + toll, Some((spot, passage)));
            }
        }
    }
}

impl Iterator for Flood<'_> {
    type Item = (Spot, f64);

    fn next(&mut self) -> Option<Self::Item> {
        while self.visits.len() < MOST_SPOTS {
            let Reverse((_, spot)) = self.frontier.pop()?;
            let visit = self.visits.get_mut(&spot)?;
            if !std::mem::replace(&mut visit.settled, true) {
                let cost = visit.cost;
                self.spread_from(spot, cost);
                return Some((spot, cost));
            }
        }
        None
    }
}
