//! The waypoint graph of one class: editing it, proving its links, and routing over it.
//!
//! [`Graph`] only stores. [`Navigator`] joins it to the ground, and is where to start.

mod bridge;
mod cache;
mod edit;
mod ends;
mod explain;
mod graph;
mod history;
mod link;
mod linking;
mod merge;
mod prove;
mod prune;
mod route;
mod search;
#[cfg(test)]
mod tests;

pub use cache::CacheStats;
pub use edit::{EditError, LinkOptions};
pub use graph::{Graph, Waypoint, WaypointId};
pub use link::{Cost, Link, Origin};
pub use linking::Audit;
pub use merge::merge;
pub use route::{End, NoRoute, Route, RouteOptions, Stage};
pub use search::Avoid;

use crate::body::{Class, Physics};
use crate::grid::Ground;
use cache::Cache;
use search::Search;

/// Told how many parts of a long job are done, and how many there are.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize);

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// A link is not made where a route takes at most this many times as long.
    pub detour: f64,
    /// Waypoints tried at each end of a route.
    pub ends: usize,
    pub cache_bytes: usize,
}

pub struct Navigator {
    pub ground: Ground,
    pub graph: Graph,
    tuning: Tuning,
    search: Search,
    cache: Cache,
}

impl Navigator {
    pub fn new(ground: Ground, tuning: Tuning) -> Self {
        Self {
            ground,
            graph: Graph::default(),
            tuning,
            search: Search::default(),
            cache: Cache::new(tuning.cache_bytes),
        }
    }

    pub fn physics(&self) -> &Physics {
        &self.ground.physics
    }

    pub fn class(&self) -> &Class {
        &self.ground.physics.class
    }

    /// A hash of the level and the body. While it is the same, a stored proof holds.
    pub fn fingerprint(&self) -> u64 {
        self.physics().level.collision.fingerprint() ^ self.class().fingerprint()
    }

    pub fn cache_stats(&mut self) -> CacheStats {
        self.cache.current(self.graph.revision()).stats()
    }

    pub fn set_cache_limit(&mut self, bytes: usize) {
        self.cache.set_limit(bytes);
    }
}
