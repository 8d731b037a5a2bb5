//! Removing the nodes that YaPB would warn of, and those that its bots do better without.

use std::collections::BTreeSet;

use super::ground::Ground;
use super::points::{Edge, EdgeKind, Layout};
use crate::formats::waypoints::yapb::node::NodeFlags;
use crate::geometry::{SortByNumber, Vec3};

/// A perch is of no use if another node sees all of it from within this distance and this height.
const OVERLOOK: (f64, f64) = (200.0, 80.0);
/// A perch of so few nodes is of no use wherever it is.
const TINY_PERCH: usize = 2;
/// The same, for one that only risky crossings lead to.
const RISKY_PERCH: usize = 8;
/// A part stays if the way round it is longer than so many times the way over it, and so much more.
const PERCH_DETOUR: (f64, f64) = (1.3, 400.0);
const APPROACH_DETOUR: (f64, f64) = (1.15, 16.0);

/// The nodes that all lead to each other and that most of the `spawns` lead to, or else the most nodes that do.
fn main_part(layout: &Layout, spawns: &[usize]) -> BTreeSet<usize> {
    let reached: Vec<_> =
        spawns.iter().map(|&spawn| layout.distances(spawn, f64::INFINITY, |_, _| true)).collect();
    let rank = |nodes: &Vec<usize>| {
        nodes.len() * (1 + reached.iter().filter(|it| it.contains_key(&nodes[0])).count())
    };
    layout.components(|_| true).into_iter().max_by_key(rank).unwrap_or_default().into_iter().collect()
}

/// Bots need nodes where they spawn, even if no way leads back there, and YaPB needs a link back. So one is made from
/// where their way out ends. Any route over it would be a loop, and so none takes it. Gives where they lead.
pub fn link_back_to_spawns(layout: &mut Layout, spawns: &[usize]) -> Vec<Vec3> {
    let main = main_part(layout, spawns);
    let Some(&hub) = main.first() else { return Vec::new() };
    let mut linked = Vec::new();
    for &spawn in spawns.iter().filter(|spawn| !main.contains(spawn)) {
        let way_out = layout.distances(spawn, f64::INFINITY, |from, _| !main.contains(&from));
        let arrivals = way_out
            .iter()
            .filter(|(index, _)| main.contains(index) && !layout.points[**index].is_on_fixture());
        let Some((&arrival, _)) = arrivals.min_by_key(|&(&index, distance)| (distance.to_bits(), index))
        else {
            continue;
        };
        for &index in way_out.keys().filter(|index| !main.contains(index)) {
            layout.points[index].is_one_way = true;
        }
        if !layout.leads_within(hub, spawn, f64::INFINITY) {
            layout.link(arrival, spawn, EdgeKind::Crossing);
            linked.push(layout.feet(spawn));
        }
    }
    linked
}

/// Keeps only nodes that all lead to each other. Gives where the others were.
pub fn keep_connected(layout: &mut Layout, spawns: &[usize]) -> Vec<Vec3> {
    let kept = main_part(layout, spawns);
    let lost = (0..layout.points.len())
        .filter(|index| !kept.contains(index))
        .map(|index| layout.feet(index))
        .collect();
    layout.retain(|index| kept.contains(&index));
    lost
}

/// Puts back those of the `removed` links without which some nodes would not lead to each other.
pub fn restore_needed(layout: &mut Layout, removed: &[(usize, Edge)]) {
    for &(from, edge) in removed {
        if !layout.leads_within(from, edge.to, f64::INFINITY) {
            layout.points[from].edges.push(edge);
        }
    }
}

/// Removes the perches, such as the tops of crates, that only a jump leads to and that lead nowhere. Bots pick such nodes to
/// guard a site from, and spend the round jumping at them. Then removes the nodes from which they would have jumped.
pub fn remove_perches(ground: Ground, layout: &mut Layout, spawns: &[usize]) {
    let mut pruner = Pruner::new(layout);
    let mut perches = layout.components(|edge| !matches!(edge.kind, EdgeKind::Jump(_)));
    perches.sort_by_number(|it| -layout.feet(it[0]).z);
    for perch in perches.iter().chain(&perches) {
        let is_overlooked = |&index: &usize| {
            let feet = layout.feet(index);
            layout.near(feet, OVERLOOK.0).into_iter().any(|other| {
                let is_kept = !pruner.is_gone[other] && !perch.contains(&other);
                is_kept
                    && (layout.feet(other).z - feet.z).abs() <= OVERLOOK.1
                    && ground.sees(feet, layout.feet(other))
            })
        };
        let holds_spawn = perch.iter().any(|index| spawns.contains(index));
        let is_risky = pruner.entries(perch).all(|entry| layout.points[entry].is_risky);
        if !holds_spawn
            && (perch.len() <= if is_risky { RISKY_PERCH } else { TINY_PERCH }
                || perch.iter().all(is_overlooked))
        {
            pruner.remove_if_bypassed(perch, PERCH_DETOUR);
        }
    }
    for (index, point) in layout.points.iter().enumerate().filter(|(_, point)| point.is_approach) {
        let is_plain_walk = |kind: EdgeKind, other: usize| kind == EdgeKind::Walk || pruner.is_gone[other];
        if point.edges.iter().all(|edge| is_plain_walk(edge.kind, edge.to))
            && pruner.incoming[index].iter().all(|&(from, kind)| is_plain_walk(kind, from))
        {
            pruner.remove_if_bypassed(&[index], APPROACH_DETOUR);
        }
    }
    let is_gone = pruner.is_gone;
    layout.retain(|index| !is_gone[index]);
}

struct Pruner<'a> {
    layout: &'a Layout,
    incoming: Vec<Vec<(usize, EdgeKind)>>,
    is_gone: Vec<bool>,
}

impl<'a> Pruner<'a> {
    fn new(layout: &'a Layout) -> Self {
        let mut incoming = vec![Vec::new(); layout.points.len()];
        for (from, edge) in layout.links() {
            incoming[edge.to].push((from, edge.kind));
        }
        Self { layout, incoming, is_gone: vec![false; layout.points.len()] }
    }

    /// The nodes that have a link into a part of the layout.
    fn entries(&self, part: &[usize]) -> impl Iterator<Item = usize> {
        let starts = part.iter().flat_map(|&index| &self.incoming[index]).map(|&(from, _)| from);
        starts.filter(|from| !self.is_gone[*from] && !part.contains(from))
    }

    /// Removes a part of the layout, unless something in it matters or a way leads through it.
    fn remove_if_bypassed(&mut self, part: &[usize], (factor, extra): (f64, f64)) {
        let Self { layout, is_gone, .. } = &*self;
        let matters = |&index: &usize| {
            let point = &layout.points[index];
            point.is_given || point.flags.role().is_some() || point.flags.contains(NodeFlags::LADDER)
        };
        if is_gone[part[0]] || part.iter().any(matters) {
            return;
        }
        let is_outside = |index: &usize| !is_gone[*index] && !part.contains(index);
        let is_bypassed = self.entries(part).all(|entry| {
            // No saving is worth a risk.
            let extra = if layout.points[entry].is_risky
                && layout.points[entry].edges.iter().any(|edge| part.contains(&edge.to) && !edge.is_walk())
            {
                f64::INFINITY
            } else {
                extra
            };
            let mut through = layout.distances(entry, f64::INFINITY, |from, edge| {
                part.contains(&from) || from == entry && part.contains(&edge.to)
            });
            through.retain(|index, _| is_outside(index));
            let longest = through.values().copied().fold(0.0, f64::max);
            let mut unfound = through.len();
            let is_last = |index| {
                unfound -= usize::from(through.contains_key(&index));
                unfound == 0
            };
            let round = layout.distances_until(
                entry,
                factor * longest + extra,
                |_, edge| is_outside(&edge.to),
                is_last,
            );
            through
                .iter()
                .all(|(exit, length)| round.get(exit).is_some_and(|&way| way <= factor * length + extra))
        });
        for &index in part.iter().filter(|_| is_bypassed) {
            self.is_gone[index] = true;
        }
    }
}
