//! Choosing the points and links that serve the game's own bots best.
//!
//! They take the shortest chain of links, have to touch every waypoint on it, and lose time at each.
//! So they get few waypoints, with room round them, and all the safe links between those.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::{astar, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Reversed, Walker};
use rayon::prelude::*;

use super::game_bot::{GameBot, Risk};
use crate::geometry::{Vec3, horizontal_distance};
use crate::world::ClassNav;

/// The game's limit, and how many of those are kept for links that have no other way round.
const MAX_LINKS: usize = 32;
const RESERVED_LINKS: usize = 8;
/// A bot that plans again looks 750 away for its first waypoint, and 500 while it jumps. On a longer
/// link it would turn back.
const LONGEST_LINK: f64 = 720.0;
const LONGEST_WHEN_CRAMPED: f64 = 470.0;
/// How much wider than a bot a gap has to be.
const LEEWAY: f64 = 1.8;
/// A chancy link is kept if the way round is so many times as long, and so much more.
const WORTH_A_CHANCE: (f64, f64) = (3.0, 1500.0);
/// A link is left out if going by way of an item, and picking it up, is at most so many times as long.
const ITEM_DETOUR: f64 = 1.45;
/// The share by which a point has to shorten the routes: to be tried at all, and to be written.
const GAINS: [f64; 2] = [0.0001, 0.03];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Spawn,
    /// It is written if it is needed.
    Spare,
    /// As a spare one, for a take-off point in Xonotic.
    Jump,
    /// The game makes these three itself. A trigger leads only to its own exit.
    Item,
    Trigger,
    Exit,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub origin: Vec3,
    /// Where another engine would have it.
    pub alias: Option<Vec3>,
    /// Where a body stands at it, if links may be found for it.
    pub feet: Option<Vec3>,
    pub role: Role,
    /// Whether bots must be able to get onto the links from here, even if it is not written.
    pub is_start: bool,
    pub is_cramped: bool,
}

impl Point {
    pub fn new(origin: Vec3, role: Role) -> Self {
        Self { origin, alias: None, feet: None, role, is_start: false, is_cramped: false }
    }
}

pub type Links = DiGraphMap<usize, Risk>;

pub struct Layout<'a> {
    pub class_nav: &'a ClassNav,
    pub points: Vec<Point>,
    /// Its nodes are the points that are still wanted.
    pub links: Links,
}

impl Layout<'_> {
    /// `links` holds those that take a script or a fixture. This adds the rest, and drops all that is not needed.
    pub fn settle(&mut self) {
        (0..self.points.len()).for_each(|index| _ = self.links.add_node(index));
        let (bot, known) = (GameBot(self.class_nav.physics()), self.links.clone());
        let walks: Vec<_> =
            (0..self.points.len()).into_par_iter().map(|index| self.walks_from(index)).collect();
        let pairs =
            || walks.iter().enumerate().flat_map(|(from, ends)| ends.iter().map(move |&to| (from, to)));
        pairs().for_each(|(from, to)| _ = self.links.add_edge(from, to, self.least_risk(from, to)));
        self.thin_out(&walks, GAINS[0]);

        let left: Vec<_> = pairs().filter(|&(from, to)| self.links.contains_edge(from, to)).collect();
        let tried = |from: usize, to: usize| bot.risk(self.points[from].feet?, None, self.points[to].feet?);
        let risk = |(from, to)| {
            let risk = tried(from, to).or(known.edge_weight(from, to).copied()).unwrap_or(Risk::Untried);
            (from, to, risk.max(self.least_risk(from, to)))
        };
        let risks: Vec<_> = left.into_par_iter().map(risk).collect();
        self.links.extend(risks);
        self.thin_out(&walks, GAINS[1]);
        self.drop_links();
        self.close_traps();
    }

    pub fn length(&self, from: usize, to: usize) -> f64 {
        self.points[from].origin.distance(self.points[to].origin)
    }

    fn least_risk(&self, from: usize, to: usize) -> Risk {
        if self.points[from].is_cramped && self.length(from, to) > LONGEST_WHEN_CRAMPED {
            Risk::Untried
        } else {
            Risk::Sure
        }
    }

    /// The points that the game thinks a bot can walk to from one.
    fn walks_from(&self, start: usize) -> Vec<usize> {
        let mut wider = self.class_nav.physics().clone();
        wider.hull = wider.hull.with_width(wider.class.width + LEEWAY);
        // The wider box fits where the point is written, which may be a little off its feet.
        let feet = |index: usize| {
            let Point { origin, feet, .. } = self.points[index];
            feet.map(
                |feet| if horizontal_distance(feet, origin) < 8.0 { origin.with_z(feet.z) } else { feet },
            )
        };
        let is_walk = |(from, to): (Vec3, Vec3)| {
            from.distance(to) < LONGEST_LINK && GameBot(&wider).thinks_it_can_walk(from, to)
        };
        (0..self.points.len())
            .filter(|&end| end != start && feet(start).zip(feet(end)).is_some_and(is_walk))
            .collect()
    }

    /// Keeps the sure links, up to the limit, and the others only where they save much.
    fn drop_links(&mut self) {
        let mut all: Vec<_> = self
            .links
            .all_edges()
            .map(|(from, to, &risk)| (risk, self.length(from, to).to_bits(), from, to))
            .collect();
        all.sort_unstable();
        let (mut kept, mut counts) = (Links::new(), BTreeMap::<usize, usize>::new());
        self.links.nodes().for_each(|index| _ = kept.add_node(index));
        for (risk, _, from, to) in all {
            let count = counts.entry(from).or_default();
            if *count < MAX_LINKS
                && self.is_needed(&kept, (from, to, risk), *count + RESERVED_LINKS >= MAX_LINKS)
            {
                *count += 1;
                kept.add_edge(from, to, risk);
            }
        }
        self.links = kept;
    }

    fn is_needed(&self, kept: &Links, (from, to, risk): (usize, usize, Risk), is_full: bool) -> bool {
        let length = self.length(from, to);
        let way_round = || {
            let found = astar(
                kept,
                from,
                |index| index == to,
                |(a, b, _)| self.length(a, b),
                |index| self.length(index, to),
            );
            found.map_or(f64::INFINITY, |(length, _)| length)
        };
        let is_on_the_way = |item: usize| {
            let Point { role, is_cramped, .. } = self.points[item];
            let detour = (self.length(from, item) + self.length(item, to)) / length;
            role == Role::Item && !is_cramped && kept.contains_edge(item, to) && detour <= ITEM_DETOUR
        };
        match risk {
            Risk::Sure => {
                !kept.neighbors(from).any(is_on_the_way) && (!is_full || way_round() > 1.5 * length)
            }
            Risk::Chancy if self.points[to].role != Role::Trigger => {
                way_round() > WORTH_A_CHANCE.0 * length + WORTH_A_CHANCE.1
            }
            Risk::Chancy | Risk::Untried => way_round().is_infinite(),
        }
    }

    /// Leaves out every point that does not lead back to the rest. A bot that finds only such a one stays there.
    fn close_traps(&mut self) {
        let main = tarjan_scc(&self.links).into_iter().max_by_key(Vec::len).map(|part| part[0]);
        let back = Reversed(&self.links);
        let safe: BTreeSet<_> = main.into_iter().flat_map(|index| Dfs::new(back, index).iter(back)).collect();
        let traps: Vec<_> = self.links.nodes().filter(|index| !safe.contains(index)).collect();
        traps.into_iter().for_each(|index| _ = self.links.remove_node(index));
    }
}
