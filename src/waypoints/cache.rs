//! Remembered searches, the least recently used going first when memory runs short.

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::graph::WaypointId;
use super::link::Cost;
use super::search::{Avoid, Chain, Terminal};

/// The map's and the list's own share of an entry.
const OVERHEAD: usize = 48;

/// Terminals' costs are counted from the cheapest, so all positions that share their one
/// nearest waypoint share an answer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    pub starts: Vec<Terminal>,
    pub goals: Vec<Terminal>,
    pub avoid: Avoid,
}

impl Question {
    pub fn new(starts: Vec<Terminal>, goals: Vec<Terminal>, avoid: Avoid) -> Self {
        let [starts, goals] = [starts, goals].map(|mut terminals| {
            let least = terminals.iter().map(|&(_, cost)| cost.0).min().unwrap_or(0);
            terminals.iter_mut().for_each(|(_, cost)| *cost = Cost(cost.0 - least));
            terminals
        });
        Self { starts, goals, avoid }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CacheStats {
    pub hits: u64,
    pub misses: u64,
    pub bytes: usize,
}

pub struct Answer {
    /// That there is no chain is remembered too.
    pub chain: Option<Chain>,
    /// How many changes to the obstructions there had been when it was found.
    pub era: u64,
}

pub struct Cache {
    answers: LruCache<Question, Answer, FxBuildHasher>,
    limit: usize,
    stats: CacheStats,
}

impl Cache {
    pub fn new(limit: usize) -> Self {
        Self { answers: LruCache::unbounded_with_hasher(FxBuildHasher), limit, stats: CacheStats::default() }
    }

    /// Forgets the answers that are `stale`.
    pub fn forget(&mut self, stale: impl Fn(&Question, &Answer) -> bool) {
        let keys: Vec<_> = self
            .answers
            .iter()
            .filter(|(question, answer)| stale(question, answer))
            .map(|(key, _)| key.clone())
            .collect();
        for (question, answer) in keys.iter().filter_map(|key| self.answers.pop_entry(key)) {
            self.stats.bytes -= weight(&question, &answer);
        }
    }

    pub fn clear(&mut self) {
        self.answers.clear();
        self.stats.bytes = 0;
    }

    pub fn stats(&self) -> CacheStats {
        self.stats
    }

    pub fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
        self.evict();
    }

    pub fn answer(&mut self, question: Question, search: impl FnOnce(&Question) -> Answer) -> Option<Chain> {
        if let Some(answer) = self.answers.get(&question) {
            self.stats.hits += 1;
            return answer.chain.clone();
        }
        self.stats.misses += 1;
        let answer = search(&question);
        let (bytes, chain) = (weight(&question, &answer), answer.chain.clone());
        if bytes <= self.limit {
            self.stats.bytes += bytes;
            self.answers.put(question, answer);
            self.evict();
        }
        chain
    }

    fn evict(&mut self) {
        while self.stats.bytes > self.limit
            && let Some((question, answer)) = self.answers.pop_lru()
        {
            self.stats.bytes -= weight(&question, &answer);
        }
    }
}

fn weight(question: &Question, answer: &Answer) -> usize {
    let Avoid { ids, names, links } = &question.avoid;
    let waypoints = answer.chain.as_ref().map_or(0, |chain| chain.ids.len()) + ids.len() + 2 * links.len();
    OVERHEAD
        + size_of::<(Question, Answer)>()
        + (question.starts.len() + question.goals.len()) * size_of::<Terminal>()
        + waypoints * size_of::<WaypointId>()
        + names.iter().map(|name| size_of::<String>() + name.len()).sum::<usize>()
}
