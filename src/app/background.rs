//! The work that a session does beside its world: preparing a class, and jobs on a copy of the session.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::console::Console;
use super::graphs::{GraphFile, LevelId};
use super::session::Session;
use super::sources::Sources;
use super::worker::{Worker, drop_in_background};
use crate::authoring::check::CheckResult;
use crate::formats::config::Config;
use crate::geometry::Vec3;
use crate::waypoints::Graph;
use crate::world::{ClassNav, World};

/// One class of a session as it was, with no bots and no waypoint file, to be opened on another thread.
pub struct SessionCopy {
    world: World,
    config: Config,
    sources: Sources,
    level_id: LevelId,
    level_files: Vec<PathBuf>,
}

/// A session as it was opened, from which any number of fresh ones can be made on any thread.
pub struct SessionTemplate(Mutex<(SessionCopy, GraphFile)>);

impl SessionTemplate {
    /// The session saves no graph to its own file, so it changes nothing for the next.
    pub fn open(&self, seed: u64, console: Console) -> Session {
        let (copy, file) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let SessionCopy { world, config, sources, level_id, level_files } = copy;
        let mut world = world.copy_of_class(0);
        world.random = fastrand::Rng::with_seed(seed);
        world.set_pushing(config.crowd.pushing);
        let sources = Sources { seed, ..sources.clone() };
        let mut session = Session::without_graphs(
            world,
            level_id.clone(),
            level_files.clone(),
            config.clone(),
            sources,
            console,
        );
        session.stores[0].file = file.clone();
        session.is_scratch = true;
        session
    }
}

impl SessionCopy {
    pub fn open(self, console: Console) -> Session {
        let Self { world, config, sources, level_id, level_files } = self;
        Session::without_graphs(world, level_id, level_files, config, sources, console)
    }
}

/// What a class's graph was when a copy of it was taken, for [`Session::is_unchanged_since`].
pub struct GraphBase {
    pub class: usize,
    graph: Graph,
    fingerprint: u64,
}

impl Session {
    /// Builds all that bots of the classes in use may need, so that no tick has to. Later classes are prepared too.
    pub fn prepare(&mut self) {
        self.is_prepared = true;
        for class in 0..self.world.classes.len() {
            self.prepare_class(class);
        }
    }

    /// Once a game has begun, a class is prepared in the background, and its bots wait with their plans.
    pub(super) fn prepare_class(&mut self, class: usize) {
        let class_nav = &self.world.classes[class];
        let task = format!("preparing the level for the class `{}`", class_nav.class().name);
        if self.world.ticks() == 0 {
            return class_nav.prepare(&mut self.console.sink.progress_bar(&task));
        }
        let copy = class_nav.copy_into(self.world.level.bare_copy());
        let worker = self.workers.start(task, move |console| {
            copy.prepare(&mut console.sink.progress_bar(""));
            Ok(copy)
        });
        self.preparations.push((class, worker));
        self.world.delay_plans(class);
    }

    /// Puts the classes that have been prepared to use. A class whose preparing failed is built as it is needed.
    pub fn poll_preparations(&mut self) {
        let Self { preparations, world, console, .. } = self;
        preparations.retain_mut(|(class, worker): &mut (usize, Worker<ClassNav>)| {
            let Some(outcome) = worker.poll(console) else { return true };
            match outcome {
                Ok(prepared) => drop_in_background(world.classes[*class].adopt(prepared)),
                Err(error) => console.warn(error),
            }
            false
        });
    }

    pub fn copy_of_class(&self, class: usize) -> SessionCopy {
        SessionCopy {
            world: self.world.copy_of_class(class),
            config: self.config.clone(),
            sources: self.sources.clone(),
            level_id: self.level_id.clone(),
            level_files: self.level_files.clone(),
        }
    }

    pub fn template(&self) -> SessionTemplate {
        SessionTemplate(Mutex::new((self.copy_of_class(0), self.stores[0].file.clone())))
    }

    /// As [`Self::check`], of the graph as it is now. `report` is given the findings, and that graph's class.
    pub fn start_check<T: Send + 'static>(
        &mut self,
        class: usize,
        starts: Vec<Vec3>,
        report: fn(CheckResult, &ClassNav) -> T,
    ) -> Worker<T> {
        let copy = self.copy_of_class(class);
        let file = self.stores[class].file.clone();
        self.workers.start("checking", move |console| {
            let mut session = copy.open(console);
            session.stores[0].file = file;
            Ok(report(session.check(0, &starts)?, &session.world.classes[0]))
        })
    }

    pub fn graph_base(&self, class: usize) -> GraphBase {
        let class_nav = &self.world.classes[class];
        GraphBase {
            class,
            graph: class_nav.graph.clone(),
            fingerprint: self.level_id.fingerprint(class_nav.class()),
        }
    }

    /// Whether a class's graph, and all that its proofs depend on, are still as they were.
    pub fn is_unchanged_since(&self, base: &GraphBase) -> bool {
        let class_nav = &self.world.classes[base.class];
        class_nav.graph.is_same_as(&base.graph)
            && self.level_id.fingerprint(class_nav.class()) == base.fingerprint
    }
}
