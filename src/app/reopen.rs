//! Reading the config and the level again under a running world. The slow part runs on any thread.

use std::path::PathBuf;
use std::sync::Arc;

use super::console::Console;
use super::error::Error;
use super::graphs::{GraphFile, GraphIo, LevelId};
use super::level_file;
use super::session::{Session, class_nav_for, physics_for};
use super::sources::Sources;
use super::worker::drop_in_background;
use super::writer::Writer;
use crate::body::Physics;
use crate::formats::config::Config;
use crate::level::Level;
use crate::waypoints::Graph;
use crate::world::ClassNav;

/// A config that has been read again, and what has yet to be built for it.
pub struct Reopening {
    config: Config,
    sources: Sources,
    must_read_level: bool,
    /// A bare copy of the running level.
    level: Arc<Level>,
    level_id: LevelId,
    changed: Vec<ChangedClass>,
    must_prepare: bool,
}

/// A class that has to be built again, as it was when the reopening began.
struct ChangedClass {
    index: usize,
    name: String,
    graph: Graph,
    file: GraphFile,
    fingerprint: u64,
}

/// Files that have been read again, and not yet applied.
pub struct Reopened {
    pub config: Config,
    /// `None` if the level stays.
    new_level: Option<(Arc<Level>, LevelId, Vec<PathBuf>)>,
    rebuilt: Vec<RebuiltClass>,
}

struct RebuiltClass {
    before: ChangedClass,
    /// With the graph proved again, if it had to be.
    class_nav: ClassNav,
    file: GraphFile,
}

impl Reopening {
    /// Whether [`Self::build`] has nothing to do.
    pub fn is_quick(&self) -> bool {
        self.changed.is_empty()
    }

    /// Reads the level, builds the classes that have changed, and proves their graphs.
    pub fn build(self, console: &mut Console) -> Result<Reopened, Error> {
        let mut new_level = None;
        if self.must_read_level {
            let (level, files) =
                level_file::read(&self.sources, &self.config, Some(&self.changed[0].name), console)?;
            if level.frame != self.level.frame {
                let reason = "the level's up axis has changed, which needs a restart";
                return Err(Error::InvalidRequest(reason.into()));
            }
            let id = LevelId::new(&level, Some(&self.sources.level));
            new_level = Some((level, id, files));
        }
        let (level, level_id) =
            new_level.as_ref().map_or((&self.level, &self.level_id), |new| (&new.0, &new.1));
        let build = |class: &ChangedClass| class_nav_for(level, &self.config, &class.name);
        let class_navs: Vec<_> = self.changed.iter().map(build).collect::<Result<_, _>>()?;
        let mut rebuilt = Vec::new();
        for (before, mut class_nav) in self.changed.into_iter().zip(class_navs) {
            class_nav.graph = before.graph.clone();
            let mut file = before.file.clone();
            if level_id.fingerprint(class_nav.class()) != before.fingerprint && !console.sink.is_closed() {
                let mut io =
                    GraphIo { level: level_id, may_use_home: false, writer: &mut Writer::default(), console };
                file.reprove(&mut class_nav, &mut io);
            }
            if self.must_prepare {
                class_nav.prepare(&mut console.sink.progress_bar(""));
            }
            rebuilt.push(RebuiltClass { before, class_nav, file });
        }
        Ok(Reopened { config: self.config, new_level, rebuilt })
    }
}

impl Session {
    /// Reads the config. The level is to be read too, if its file has changed or the config now reads it differently.
    pub fn reopen(&self, level_has_changed: bool) -> Result<Reopening, Error> {
        if self.level_files.is_empty() {
            let reason = "a level that was handed over as triangles keeps the config that it began with";
            return Err(Error::InvalidRequest(reason.into()));
        }
        let config = self.sources.read_config()?;
        let main = self.world.classes[0].class();
        let has_game_changed = config.class(&main.name).is_ok_and(|class| class.game != main.game);
        let must_read_level =
            level_has_changed || has_game_changed || !config.has_same_level_settings(&self.config);
        let mut changed = Vec::new();
        for (index, old) in self.world.classes.iter().enumerate() {
            let name = &old.class().name;
            if must_read_level || has_changed(old, &physics_for(&self.world.level, &config, name)?) {
                changed.push(ChangedClass {
                    index,
                    name: name.clone(),
                    graph: old.graph.clone(),
                    file: self.stores[index].file.clone(),
                    fingerprint: self.level_id.fingerprint(old.class()),
                });
            }
        }
        Ok(Reopening {
            config,
            sources: self.sources.clone(),
            must_read_level,
            level: self.world.level.bare_copy(),
            level_id: self.level_id.clone(),
            changed,
            must_prepare: self.is_prepared,
        })
    }

    /// Bots and graphs stay, and an unchanged class is not touched. If this fails, nothing has changed.
    pub fn apply_reopened(
        &mut self,
        Reopened { config, new_level, mut rebuilt }: Reopened,
    ) -> Result<(), Error> {
        let level = new_level.as_ref().map_or(&self.world.level, |(level, ..)| level);
        let mut changed = Vec::new();
        for (class, old) in self.world.classes.iter().enumerate() {
            let name = &old.class().name;
            if new_level.is_some() || has_changed(old, &physics_for(level, &config, name)?) {
                changed.push((class, class_nav_for(level, &config, name)?));
            }
        }

        if !config.scripts.has_same_permissions(&self.config.scripts) {
            self.console.warn("what scripts are granted changes only on a restart");
        }
        let old_id = self.level_id.clone();
        if let Some((_, id, files)) = new_level {
            (self.level_id, self.level_files) = (id, files);
        }
        // A class may have come into use, and a graph may have been edited, since the reopening began.
        let (mut unbuilt, mut unproved) = (Vec::new(), Vec::new());
        for (class, new) in &mut changed {
            let (old, file) = (&self.world.classes[*class], &mut self.stores[*class].file);
            new.graph = old.graph.clone();
            new.has_stale_history = old.has_stale_history;
            let mut needs_proof = self.level_id.fingerprint(new.class()) != old_id.fingerprint(old.class());
            match rebuilt.extract_if(.., |rebuilt| rebuilt.before.index == *class).next() {
                Some(RebuiltClass { before, mut class_nav, file: proved_file }) => {
                    if needs_proof && old.graph.is_same_as(&before.graph) && file.take_proofs(&proved_file) {
                        new.graph = std::mem::take(&mut class_nav.graph);
                        (new.has_stale_history, needs_proof) = (true, false);
                    }
                    new.adopt(class_nav);
                }
                None => unbuilt.push(*class),
            }
            unproved.extend(needs_proof.then_some(*class));
        }
        self.preparations.retain(|(preparing, _)| changed.iter().all(|(class, _)| class != preparing));
        drop_in_background(self.world.replace_classes(changed));
        for class in unproved {
            let (store, class_nav, mut io) = self.graph_parts(class);
            store.file.reprove(class_nav, &mut io);
        }
        for class_nav in &mut self.world.classes {
            class_nav.set_settings(config.nav_settings());
        }
        if config.crowd.pushing != self.config.crowd.pushing {
            self.world.set_pushing(config.crowd.pushing);
        }
        self.config = config;
        self.protect_inputs();
        self.trace_scene();
        if self.is_prepared {
            unbuilt.into_iter().for_each(|class| self.prepare_class(class));
        }
        Ok(())
    }
}

fn has_changed(old: &ClassNav, new: &Physics) -> bool {
    new.class != *old.class() || new.tick != old.physics().tick
}
