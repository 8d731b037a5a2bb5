//! Leaving out the links that lure the game's bots to what they cannot reach.
//!
//! Such a bot never learns that a link fails. While a good item lies beyond it, the bot tries again and again.

use petgraph::algo::tarjan_scc;
use petgraph::visit::{Dfs, Reversed, Walker};

use super::game_bot::Risk;
use super::layout::{GameLayout, Links, PointRole};

/// The share of the items that may be given up.
const MAX_LOST_ITEMS: f64 = 0.1;

/// Removes each link that no simulated bot has travelled, unless it is a way out or leads to much of the level.
pub fn remove_lures(layout: &mut GameLayout) {
    let GameLayout { points, links } = layout;
    let is_item = |index: &usize| points[*index].role == PointRole::Item;
    let untried = links.all_edges().filter(|&(.., &risk)| risk == Risk::Untried);
    let untried: Vec<_> = untried.map(|(from, to, _)| (from, to)).collect();
    let mut trusted = links.clone();
    for &(from, to) in &untried {
        trusted.remove_edge(from, to);
    }
    let item_count = |part: &Vec<usize>| part.iter().copied().filter(is_item).count();
    let Some(main) = tarjan_scc(&trusted).into_iter().max_by_key(item_count) else { return };
    let items_reached = |links: &Links| Dfs::new(links, main[0]).iter(links).filter(is_item).count() as f64;
    let starts_served = |links: &Links| {
        let sources = Dfs::new(Reversed(links), main[0]).iter(Reversed(links));
        sources.filter(|&index| points[index].is_start).count()
    };
    let min_items = items_reached(links) * (1.0 - MAX_LOST_ITEMS);
    let min_starts = starts_served(links);
    for (from, to) in untried {
        links.remove_edge(from, to);
        if items_reached(links) < min_items || starts_served(links) < min_starts {
            links.add_edge(from, to, Risk::Untried);
        }
    }
}
