//! Leaving out the points that the game's bots do better without.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::game_bot::Risk;
use super::layout::{Layout, Point, Role};

/// How many points the routes are measured from.
const MAX_SOURCES: usize = 40;

/// How well some points serve.
#[derive(Clone, Copy)]
struct Service {
    /// How many routes lead from a source to a goal, and what they cost together.
    routes: usize,
    cost: u64,
    /// How many starts lead to a source.
    starts: usize,
}

/// The layout as plain lists, since it is searched again for every point.
struct Trial<'a> {
    onward: Vec<Vec<(usize, u64)>>,
    back: Vec<Vec<(usize, u64)>>,
    walks: &'a [Vec<usize>],
    starts: Vec<usize>,
    goals: Vec<usize>,
    gone: Vec<bool>,
}

impl Layout<'_> {
    /// Leaves out each point that makes the routes between the items no more than `gain` shorter, and
    /// that no start needs. `walks` are those that a bot might take from each point, written or not.
    pub fn thin_out(&mut self, walks: &[Vec<usize>], gain: f64) {
        let of = |wanted: fn(&Point) -> bool| {
            Vec::from_iter((0..self.points.len()).filter(|&index| wanted(&self.points[index])))
        };
        let (starts, items) = (of(|point| point.is_start), of(|point| point.role == Role::Item));
        // With no items, bots only roam.
        let goals = if items.len() > 1 { items } else { some_of(&starts).collect() };
        let mut spare = of(|point| matches!(point.role, Role::Spare | Role::Jump));
        spare.retain(|&index| !goals.contains(&index) && self.links.contains_node(index));
        spare.sort_by_key(|&index| (!self.points[index].is_cramped, self.links.edges(index).count()));

        let (lists, gone) = (
            vec![Vec::new(); self.points.len()],
            (0..self.points.len()).map(|index| !self.links.contains_node(index)),
        );
        let mut trial =
            Trial { onward: lists.clone(), back: lists, walks, starts, goals, gone: gone.collect() };
        for (from, to, &risk) in self.links.all_edges() {
            trial.onward[from].push((to, self.cost(from, to, risk)));
            trial.back[to].push((from, 0));
        }
        let mut known = trial.service();
        for index in spare {
            trial.gone[index] = true;
            let now = trial.service();
            // A nook is better left without a waypoint than with one at which bots get stuck.
            let serves_starts = now.starts == known.starts || self.points[index].is_cramped;
            trial.gone[index] = now.routes == known.routes
                && now.cost as f64 <= known.cost as f64 * (1.0 + gain)
                && serves_starts;
            if trial.gone[index] {
                known = now;
                self.links.remove_node(index);
            }
        }
    }

    /// What a link costs a bot, as a length.
    fn cost(&self, from: usize, to: usize, risk: Risk) -> u64 {
        let toll = match risk {
            Risk::Sure => 300,
            Risk::Chancy => 400,
            Risk::Untried => 2000,
        };
        let is_cramped = self.points[to].is_cramped && self.points[to].role != Role::Item;
        self.length(from, to) as u64 + toll + if is_cramped { 600 } else { 0 }
    }
}

fn some_of(points: &[usize]) -> impl Iterator<Item = usize> {
    points.iter().copied().step_by(points.len() / MAX_SOURCES + 1)
}

impl Trial<'_> {
    fn service(&self) -> Service {
        let sources: Vec<_> = some_of(&self.goals).collect();
        let to_goals = |&source: &usize| {
            let costs = self.costs(&self.onward, &[source]);
            self.goals.iter().filter_map(move |&goal| costs[goal])
        };
        let routes: Vec<_> = sources.par_iter().flat_map_iter(to_goals).collect();
        let leading = self.costs(&self.back, &sources);
        let joins =
            |&&start: &&usize| self.walks[start].iter().chain([&start]).any(|&next| leading[next].is_some());
        Service {
            routes: routes.len(),
            cost: routes.iter().sum(),
            starts: self.starts.iter().filter(joins).count(),
        }
    }

    fn costs(&self, lists: &[Vec<(usize, u64)>], sources: &[usize]) -> Vec<Option<u64>> {
        let mut costs = vec![None; lists.len()];
        let mut frontier = BinaryHeap::from_iter(sources.iter().map(|&source| Reverse((0, source))));
        sources.iter().for_each(|&source| costs[source] = Some(0));
        while let Some(Reverse((cost, index))) = frontier.pop() {
            if costs[index] < Some(cost) {
                continue;
            }
            for &(next, more) in &lists[index] {
                if !self.gone[next] && costs[next].is_none_or(|known| cost + more < known) {
                    costs[next] = Some(cost + more);
                    frontier.push(Reverse((cost + more, next)));
                }
            }
        }
        costs
    }
}
