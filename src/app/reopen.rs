//! Reading the config and the level again under a running world.

use std::path::PathBuf;
use std::sync::Arc;

use super::error::Error;
use super::graphs::LevelId;
use super::level_file;
use super::session::{Session, class_nav_for, physics_for};
use crate::formats::config::Config;
use crate::level::Level;

/// Files that have been read again, and not yet applied.
pub struct Reopened {
    pub config: Config,
    level: Arc<Level>,
    level_files: Vec<PathBuf>,
}

impl Session {
    /// Reads the config; and the level too, if its file has changed or the config now reads it differently.
    pub fn reopen(&mut self, level_has_changed: bool) -> Result<Reopened, Error> {
        if self.level_files.is_empty() {
            let reason = "a level that was handed over as triangles keeps the config that it began with";
            return Err(Error::InvalidRequest(reason.into()));
        }
        let config = self.sources.read_config()?;
        let (level, level_files) = if level_has_changed || !config.has_same_level_settings(&self.config) {
            level_file::read(&self.sources, &config, &mut self.console)?
        } else {
            (self.world.level.clone(), self.level_files.clone())
        };
        if level.frame != self.world.level.frame {
            let reason = "the level's up axis has changed, which needs a restart";
            return Err(Error::InvalidRequest(reason.into()));
        }
        Ok(Reopened { config, level, level_files })
    }

    /// Bots and graphs stay, and an unchanged class is not touched. If this fails, nothing has changed.
    pub fn apply_reopened(&mut self, Reopened { config, level, level_files }: Reopened) -> Result<(), Error> {
        let is_same_level = Arc::ptr_eq(&level, &self.world.level);
        let mut changed = Vec::new();
        for (class, old) in self.world.classes.iter().enumerate() {
            let physics = physics_for(&level, &config, &old.class().name)?;
            if !is_same_level || physics.class != *old.class() || physics.tick != old.physics().tick {
                changed.push((class, class_nav_for(&level, &config, &old.class().name)?));
            }
        }

        if !config.scripts.has_same_permissions(&self.config.scripts) {
            self.console.warn("what scripts are granted changes only on a restart");
        }
        let old_id = self.level_id.clone();
        if !is_same_level {
            self.level_id = LevelId::new(&level, Some(&self.sources.level));
        }
        let mut unproved = Vec::new();
        for (class, new) in &mut changed {
            let old = &self.world.classes[*class];
            new.graph = old.graph.clone();
            new.has_stale_history = old.has_stale_history;
            if self.level_id.fingerprint(new.class()) != old_id.fingerprint(old.class()) {
                unproved.push(*class);
            }
        }
        self.world.replace_classes(changed);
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
        self.level_files = level_files;
        self.protect_inputs();
        Ok(())
    }
}
