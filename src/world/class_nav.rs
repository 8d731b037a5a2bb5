//! What the world keeps for each class in use.

use std::sync::{Arc, OnceLock};

use crate::body::{Class, Physics};
use crate::level::{Level, Obstruction};
use crate::nav::Nav;
use crate::nav::mesh::FloorSampler;
use crate::nav::navcells::{Navcells, TooLargeError};
use crate::nav::once::get_or_build;
use crate::nav::progress::ProgressCallback;
use crate::waypoints::{Connection, Cost, Graph, NavSettings, RouteCache, Router, Stage};

/// One class's ground and waypoint graph, side by side. [`Self::router`] queries them, and [`crate::authoring`] edits the graph.
pub struct ClassNav {
    pub nav: Nav,
    pub graph: Graph,
    pub route_cache: RouteCache,
    /// The world's, which all its classes share.
    pub(super) connections: Arc<[Connection]>,
    /// Whether the graph's undo history has links that were proved for an earlier level or class.
    pub has_stale_history: bool,
    /// The first tick in which the class's bots may plan.
    pub(super) first_planning_tick: u64,
    settings: NavSettings,
    reachable_floor: OnceLock<FloorSampler>,
}

impl ClassNav {
    pub fn new(navcells: Navcells, settings: NavSettings) -> Self {
        Self {
            nav: Nav::new(navcells, settings.max_cells, settings.flow_bytes),
            graph: Graph::default(),
            route_cache: RouteCache::new(settings.cache_bytes),
            connections: Arc::default(),
            has_stale_history: false,
            first_planning_tick: 0,
            settings,
            reachable_floor: OnceLock::new(),
        }
    }

    /// The same class and graph on a copy of the level. The two share only what no obstruction changes.
    pub fn copy_into(&self, level: Arc<Level>) -> Self {
        let mut navcells = self.nav.navcells.clone();
        navcells.physics.level = level;
        Self { graph: self.graph.clone(), ..Self::new(navcells, self.settings) }
    }

    /// Builds now all that queries would build when they first need it. No answer depends on this.
    pub fn prepare(&self, progress: ProgressCallback) {
        self.route_cache.prepare(self.physics(), &self.graph);
        self.nav.prepare(progress);
    }

    /// Takes over what [`Self::prepare`] built for the same class on a bare copy of the level. Gives back what that
    /// replaces, which takes long to free.
    pub fn adopt(&mut self, prepared: Self) -> Nav {
        self.route_cache.adopt(prepared.route_cache);
        self.nav.adopt(prepared.nav)
    }

    pub fn router(&self) -> Router<'_> {
        Router {
            nav: &self.nav,
            graph: &self.graph,
            cache: &self.route_cache,
            settings: &self.settings,
            connections: &self.connections,
        }
    }

    pub fn physics(&self) -> &Physics {
        self.nav.physics()
    }

    pub fn class(&self) -> &Class {
        self.nav.class()
    }

    /// The floor around the spawns; failing those, around the waypoints; failing those, the largest.
    pub fn reachable_floor(&self) -> Result<&FloorSampler, TooLargeError> {
        self.nav.mesh.check_size()?;
        Ok(get_or_build(&self.reachable_floor, || {
            self.nav.mesh.tiles().with_unobstructed(|tiles| {
                let mut seeds: Vec<_> = tiles.physics.spawn_spots().collect();
                if seeds.is_empty() {
                    seeds.extend(self.graph.waypoints().map(|waypoint| waypoint.pos));
                }
                FloorSampler::new(tiles, tiles.floor_around(seeds))
            })
        }))
    }

    /// Applies a reloaded config. A cache limit that a script has set stays, unless the config's own has changed.
    pub fn set_settings(&mut self, settings: NavSettings) {
        if settings.cache_bytes != self.settings.cache_bytes {
            self.route_cache.set_limit(settings.cache_bytes);
        }
        if settings.flow_bytes != self.settings.flow_bytes {
            self.nav.flow.cache_mut().set_cache_limit(settings.flow_bytes);
        }
        self.nav.max_cells = settings.max_cells;
        self.settings = settings;
        self.reachable_floor.take();
    }

    /// Makes a stage's link dearer, for as long as the level and the class stay as they are.
    pub fn add_surcharge(&mut self, stage: &Stage, seconds: f64) {
        self.nav.mesh.network.add_surcharge(&stage.leg, seconds);
        if let Some(link) = stage.link {
            self.route_cache.add_surcharge(link, Cost::from_seconds(seconds));
        }
    }

    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        self.nav.obstruction_changed(changed);
        self.route_cache.obstruction_changed(&self.nav.navcells, &self.graph, changed);
    }
}
