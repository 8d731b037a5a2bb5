//! Leaving out the points that the game's bots do better without.

use rayon::prelude::*;

use super::game_bot::Risk;
use super::layout::{GameLayout, GamePoint, PointRole};
use crate::nav::open_list::OpenList;

/// How many points the routes are measured from.
const MAX_SOURCES: usize = 40;
/// What a cramped point adds to the cost of a link to it.
const CRAMPED_PENALTY: u64 = 600;

/// How well a set of points serves the bots.
struct Score {
    /// How many routes lead from a source to a goal, and what they cost together.
    routes: usize,
    cost: u64,
    /// How many starts lead to a source.
    starts: usize,
}

/// The layout as adjacency lists of points and costs, since it is searched again for every point.
struct Network<'a> {
    outgoing: Vec<Vec<(usize, u64)>>,
    incoming: Vec<Vec<(usize, u64)>>,
    walks: &'a [Vec<usize>],
    starts: Vec<usize>,
    goals: Vec<usize>,
    is_removed: Vec<bool>,
}

/// Removes each optional point that shortens the routes between the items by no more than the share `min_gain`,
/// and that no start needs. `walks` are those that a bot might take from each point, written or not.
pub fn thin_out(layout: &mut GameLayout, walks: &[Vec<usize>], min_gain: f64) {
    let count = layout.points.len();
    let indices_where = |is_wanted: fn(&GamePoint) -> bool| -> Vec<_> {
        (0..count).filter(|&index| is_wanted(&layout.points[index])).collect()
    };
    let starts = indices_where(|point| point.is_start);
    let items = indices_where(|point| point.role == PointRole::Item);
    // With no items, bots only roam.
    let goals = if items.len() > 1 { items } else { sample(&starts) };
    let mut optional = indices_where(|point| {
        matches!(point.role, PointRole::Optional | PointRole::Jump | PointRole::Crouch)
    });
    optional.retain(|&index| !goals.contains(&index) && layout.links.contains_node(index));
    optional.sort_by_key(|&index| (!layout.points[index].is_cramped, layout.links.edges(index).count()));

    let is_removed = (0..count).map(|index| !layout.links.contains_node(index)).collect();
    let empty = vec![Vec::new(); count];
    let mut network = Network { outgoing: empty.clone(), incoming: empty, walks, starts, goals, is_removed };
    for (from, to, &risk) in layout.links.all_edges() {
        network.outgoing[from].push((to, link_cost(layout, from, to, risk)));
        network.incoming[to].push((from, 0));
    }
    let mut with = network.score();
    for index in optional {
        network.is_removed[index] = true;
        let without = network.score();
        // A cramped spot is better left without a waypoint than with one at which bots get stuck.
        let serves_starts = without.starts == with.starts || layout.points[index].is_cramped;
        let is_as_cheap = without.cost as f64 <= with.cost as f64 * (1.0 + min_gain);
        if without.routes == with.routes && is_as_cheap && serves_starts {
            with = without;
            layout.links.remove_node(index);
        } else {
            network.is_removed[index] = false;
        }
    }
}

/// What a link costs a bot, as a length.
fn link_cost(layout: &GameLayout, from: usize, to: usize, risk: Risk) -> u64 {
    let penalty = match risk {
        Risk::Safe => 300,
        Risk::Narrow | Risk::Risky => 600,
        Risk::Untried => 2000,
    };
    let is_cramped = layout.points[to].is_cramped && layout.points[to].role != PointRole::Item;
    layout.length(from, to) as u64 + penalty + if is_cramped { CRAMPED_PENALTY } else { 0 }
}

fn sample(points: &[usize]) -> Vec<usize> {
    points.iter().copied().step_by(points.len() / MAX_SOURCES + 1).collect()
}

impl Network<'_> {
    fn score(&self) -> Score {
        let sources = sample(&self.goals);
        let costs_to_goals = |&source: &usize| {
            let costs = self.dijkstra(&self.outgoing, &[source]);
            self.goals.iter().filter_map(move |&goal| costs[goal])
        };
        let routes: Vec<_> = sources.par_iter().flat_map_iter(costs_to_goals).collect();
        let to_source = self.dijkstra(&self.incoming, &sources);
        let leads_to_source =
            |start: usize| self.walks[start].iter().chain([&start]).any(|&next| to_source[next].is_some());
        let starts = self.starts.iter().filter(|&&start| leads_to_source(start)).count();
        Score { routes: routes.len(), cost: routes.iter().sum(), starts }
    }

    /// Each point's cost from the nearest source.
    fn dijkstra(&self, links: &[Vec<(usize, u64)>], sources: &[usize]) -> Vec<Option<u64>> {
        let mut costs = vec![None; links.len()];
        let mut open_list = OpenList::default();
        for &source in sources {
            costs[source] = Some(0);
            open_list.push(0, source as u32);
        }
        while let Some((cost, index)) = open_list.pop() {
            if costs[index as usize] < Some(cost) {
                continue;
            }
            for &(next, step) in &links[index as usize] {
                if !self.is_removed[next] && costs[next].is_none_or(|known| cost + step < known) {
                    costs[next] = Some(cost + step);
                    open_list.push(cost + step, next as u32);
                }
            }
        }
        costs
    }
}
