//! The waypoint graph of one class: editing it, proving its links, and routing over it.
//!
//! [`Graph`] only stores. [`Navigator`] joins it to the ground, and is where to start.

mod alone;
mod cache;
mod closures;
mod digest;
mod ends;
mod graph;
mod history;
mod landmarks;
mod link;
mod merge;
#[cfg(test)]
mod merge_tests;
mod renumbering;
mod route;
mod search;
mod store;
#[cfg(test)]
mod tests;

pub use cache::CacheStats;
pub use graph::{Graph, Pair, Parts, Props, Waypoint, WaypointId};
pub use link::{Cost, Link, Origin};
pub use merge::{Merged, Side, merge};
pub use renumbering::Renumbering;
pub use route::{End, NoRoute, Route, RouteOptions, Stage};
pub use search::Avoid;

use crate::body::{Class, Physics};
use crate::nav::flow::Flow;
use crate::nav::grid::Pathfinder;
use crate::nav::navcells::{Ground, TooLarge};
use cache::Cache;
use closures::Closures;
use search::Search;

/// Told how many parts of a long job are done, and how many there are.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// A link is not made where a route takes at most this many times as long.
    pub detour: f64,
    /// Waypoints tried at each end of a route.
    pub ends: usize,
    pub cache_bytes: usize,
    /// The most columns that a class's whole grid may have.
    pub most_cells: usize,
    pub flow_bytes: usize,
}

pub struct Navigator {
    pub ground: Ground,
    pub graph: Graph,
    /// Whether the graph's history has links that were proved for an earlier level or class.
    pub has_older_history: bool,
    pub tuning: Tuning,
    pub search: Search,
    cache: Cache,
    closures: Closures,
    /// Made when first needed, since that reads the whole level.
    pathfinder: Option<Pathfinder>,
    pub fields: Flow,
}

impl Navigator {
    pub fn new(ground: Ground, tuning: Tuning) -> Self {
        Self {
            ground,
            graph: Graph::default(),
            has_older_history: false,
            tuning,
            search: Search::default(),
            cache: Cache::new(tuning.cache_bytes),
            closures: Closures::default(),
            pathfinder: None,
            fields: Flow::new(tuning.flow_bytes),
        }
    }

    pub fn physics(&self) -> &Physics {
        &self.ground.physics
    }

    pub fn class(&self) -> &Class {
        &self.ground.physics.class
    }

    pub fn grid(&mut self) -> Result<&mut Pathfinder, TooLarge> {
        built(&mut self.pathfinder, &self.ground, &self.tuning)
    }

    /// The flow fields, with the grid that they lie on.
    pub fn flow(&mut self) -> Result<(&mut Flow, &Pathfinder), TooLarge> {
        let grid = built(&mut self.pathfinder, &self.ground, &self.tuning)?;
        Ok((&mut self.fields, grid))
    }

    pub fn built_grid(&self) -> Option<&Pathfinder> {
        self.pathfinder.as_ref()
    }

    /// Takes up changed settings. Routes that bots are following stay as they are.
    pub fn retune(&mut self, tuning: Tuning) {
        if tuning.cache_bytes != self.tuning.cache_bytes {
            self.cache.set_limit(tuning.cache_bytes);
        }
        if tuning.flow_bytes != self.tuning.flow_bytes {
            self.fields.cache_mut().set_cache_limit(tuning.flow_bytes);
        }
        self.tuning = tuning;
    }

    pub fn cache_stats(&mut self) -> CacheStats {
        self.catch_up();
        self.cache.stats()
    }

    pub fn set_cache_limit(&mut self, bytes: usize) {
        self.cache.set_limit(bytes);
    }
}

fn built<'a>(
    grid: &'a mut Option<Pathfinder>,
    ground: &Ground,
    tuning: &Tuning,
) -> Result<&'a mut Pathfinder, TooLarge> {
    match grid {
        Some(grid) => Ok(grid),
        none => Ok(none.insert(Pathfinder::new(ground.clone(), tuning.most_cells)?)),
    }
}
