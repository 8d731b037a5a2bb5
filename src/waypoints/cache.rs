//! Remembered searches, the least recently used going first when memory runs short.

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::search::{Chain, Terminal};
use super::{Avoid, Cost, WaypointId};

/// The map's and the list's own share of an entry.
const OVERHEAD: usize = 48;

/// Terminals' costs are counted from the cheapest, so all positions that share their one
/// nearest waypoint share an answer.
#[derive(PartialEq, Eq, Hash)]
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

pub struct Cache {
    /// That there is no chain is remembered too.
    answers: LruCache<Question, Option<Chain>, FxBuildHasher>,
    limit: usize,
    revision: u64,
    stats: CacheStats,
}

impl Cache {
    pub fn new(limit: usize) -> Self {
        Self {
            answers: LruCache::unbounded_with_hasher(FxBuildHasher),
            limit,
            revision: 0,
            stats: CacheStats::default(),
        }
    }

    /// Forgets all that was learnt of another revision: any new link may be a shorter way.
    pub fn current(&mut self, revision: u64) -> &mut Self {
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.answers.clear();
            self.stats.bytes = 0;
        }
        self
    }

    pub fn stats(&self) -> CacheStats {
        self.stats
    }

    pub fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
        self.evict();
    }

    pub fn answer(
        &mut self,
        question: Question,
        search: impl FnOnce(&Question) -> Option<Chain>,
    ) -> Option<Chain> {
        if let Some(answer) = self.answers.get(&question) {
            self.stats.hits += 1;
            return answer.clone();
        }
        self.stats.misses += 1;
        let answer = search(&question);
        let bytes = weight(&question, &answer);
        if bytes <= self.limit {
            self.stats.bytes += bytes;
            self.answers.put(question, answer.clone());
            self.evict();
        }
        answer
    }

    fn evict(&mut self) {
        while self.stats.bytes > self.limit
            && let Some((question, answer)) = self.answers.pop_lru()
        {
            self.stats.bytes -= weight(&question, &answer);
        }
    }
}

fn weight(question: &Question, answer: &Option<Chain>) -> usize {
    let Avoid { ids, names, links } = &question.avoid;
    let waypoints = answer.as_ref().map_or(0, |chain| chain.ids.len()) + ids.len() + 2 * links.len();
    OVERHEAD
        + size_of::<(Question, Option<Chain>)>()
        + (question.starts.len() + question.goals.len()) * size_of::<Terminal>()
        + waypoints * size_of::<WaypointId>()
        + names.iter().map(|name| size_of::<String>() + name.len()).sum::<usize>()
}
