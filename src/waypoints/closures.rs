//! The links that obstructions close, and the cached routes that this affects.
//!
//! The graph and its file know nothing of this. Only routes keep off such a link.

use std::collections::BTreeMap;

use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use super::Navigator;
use super::cache::{Answer, Question};
use super::graph::{Pair, WaypointId};
use super::link::Cost;
use super::search::{Avoid, Chain, Terminal};
use crate::body::Leg;
use crate::geometry::across;
use crate::level::{Obstruction, ObstructionId};

struct Closure {
    by: Vec<ObstructionId>,
    /// The first era in which it was closed.
    since: u64,
}

#[derive(Default)]
pub struct Closures {
    closed: BTreeMap<Pair, Closure>,
    /// The same links, in the form that a search takes.
    avoid: Avoid,
    /// The number of changes to the obstructions so far.
    era: u64,
    /// The graph's revision that all this is true of.
    revision: u64,
}

impl Navigator {
    /// Takes note of an obstruction that has come or gone.
    pub fn notice(&mut self, changed: &Obstruction) {
        if let Some(grid) = &mut self.pathfinder {
            grid.redo(changed);
            self.fields.cache_mut().redo(&grid.zones, grid.zones.span_of(changed));
        }
        if changed.paint.is_some() {
            return;
        }
        self.closures.era += 1;
        if self.closures.revision != self.graph.revision() {
            // The next route starts afresh anyway.
        } else if self.physics().level.obstructions().get(changed.id).is_some() {
            self.close_links(changed);
        } else {
            self.reopen_links(changed.id);
        }
    }

    /// An obstruction that closes a link. Call [`Self::catch_up`] first.
    pub fn closer_of(&self, link: Pair) -> Option<ObstructionId> {
        self.closures.closed.get(&link).map(|closure| closure.by[0])
    }

    /// Starts afresh if the graph has changed: any new link may be a shorter way, or be closed.
    pub fn catch_up(&mut self) {
        if self.closures.revision != self.graph.revision() {
            self.closures =
                Closures { era: self.closures.era, revision: self.graph.revision(), ..Closures::default() };
            self.cache.clear();
            self.physics()
                .level
                .obstructions()
                .all()
                .iter()
                .for_each(|obstruction| self.close_links(obstruction));
        }
    }

    pub fn cheapest_open_chain(&mut self, question: Question) -> Option<Chain> {
        self.catch_up();
        let Closures { avoid: closed, era, .. } = &self.closures;
        self.cache.answer(question, |asked| {
            let both = || Avoid { links: &asked.avoid.links | &closed.links, ..asked.avoid.clone() };
            let avoid = if asked.avoid.is_empty() { closed } else { &both() };
            Answer {
                chain: self.search.run(&self.graph, &asked.starts, &asked.goals, avoid, Cost::UNLIMITED),
                era: *era,
            }
        })
    }

    fn close_links(&mut self, obstruction: &Obstruction) {
        let (network, closures) = (self.graph.network(), &mut self.closures);
        let open_before = closures.closed.len();
        for edge in network.edge_references() {
            let (from, to) = (&network[edge.source()], &network[edge.target()]);
            if self.ground.meets(&Leg { from: from.pos, to: to.pos, by: edge.weight().by }, obstruction) {
                let unclosed = Closure { by: Vec::new(), since: closures.era };
                closures.closed.entry((from.id, to.id)).or_insert(unclosed).by.push(obstruction.id);
                closures.avoid.links.insert((from.id, to.id));
            }
        }
        if closures.closed.len() > open_before {
            let is_closed = |pair: &[WaypointId]| closures.closed.contains_key(&(pair[0], pair[1]));
            self.cache
                .forget(|_, answer| answer.chain.iter().any(|chain| chain.ids.windows(2).any(is_closed)));
        }
    }

    /// An answer goes if it was found while a link was closed, and a way by that link might match it.
    fn reopen_links(&mut self, gone: ObstructionId) {
        let opens = |_: &Pair, closure: &mut Closure| {
            closure.by.retain(|&id| id != gone);
            closure.by.is_empty()
        };
        let reopened: Vec<_> = self.closures.closed.extract_if(.., opens).collect();
        self.closures.avoid.links.retain(|link| self.closures.closed.contains_key(link));

        let (graph, pace) = (&self.graph, self.graph.least_pace());
        let least = |terminals: &[Terminal], end: WaypointId| {
            let by_each = terminals
                .iter()
                .map(|&(id, cost)| cost + Cost((across(graph.pos(id), graph.pos(end)) * pace) as u64));
            by_each.min().unwrap_or(Cost::UNLIMITED)
        };
        self.cache.forget(|asked, answer| {
            reopened.iter().filter(|(_, closure)| answer.era >= closure.since).any(|&((from, to), _)| {
                let link = graph.link(from, to).map_or(Cost(0), |link| link.cost);
                let at_best = least(&asked.starts, from) + link + least(&asked.goals, to);
                answer.chain.as_ref().is_none_or(|chain| at_best <= chain.cost)
            })
        });
    }
}
