//! What the world keeps for each class in use.

use crate::body::{Class, Physics};
use crate::level::Obstruction;
use crate::nav::Nav;
use crate::nav::navcells::Ground;
use crate::waypoints::{Graph, RouteCache, Router, Tuning};

/// One class's navcells and waypoint graph, side by side. [`Self::router`] queries them, and [`crate::authoring`] edits the graph.
pub struct ClassNav {
    pub nav: Nav,
    pub graph: Graph,
    pub route_cache: RouteCache,
    /// Whether the graph's undo history has links that were proved for an earlier level or class.
    pub has_stale_history: bool,
    tuning: Tuning,
}

impl ClassNav {
    pub fn new(ground: Ground, tuning: Tuning) -> Self {
        Self {
            nav: Nav::new(ground, tuning.most_cells, tuning.flow_bytes),
            graph: Graph::default(),
            route_cache: RouteCache::new(tuning.cache_bytes),
            has_stale_history: false,
            tuning,
        }
    }

    pub fn router(&self) -> Router<'_> {
        Router { nav: &self.nav, graph: &self.graph, cache: &self.route_cache, tuning: &self.tuning }
    }

    pub fn physics(&self) -> &Physics {
        self.nav.physics()
    }

    pub fn class(&self) -> &Class {
        self.nav.class()
    }

    /// Applies a reloaded config. A cache limit that a script has set stays, unless the config's own has changed.
    pub fn set_tuning(&mut self, tuning: Tuning) {
        if tuning.cache_bytes != self.tuning.cache_bytes {
            self.route_cache.set_limit(tuning.cache_bytes);
        }
        if tuning.flow_bytes != self.tuning.flow_bytes {
            self.nav.flow.cache_mut().set_cache_limit(tuning.flow_bytes);
        }
        self.nav.max_cells = tuning.most_cells;
        self.tuning = tuning;
    }

    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        self.nav.obstruction_changed(changed);
        self.route_cache.obstruction_changed(&self.nav.ground, &self.graph, changed);
    }
}
