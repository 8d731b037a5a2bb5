//! Reading the config and the level again under a running world.

use super::{BadInput, Session, level_file, navigator_for, read_config};

impl Session {
    /// Bots and graphs stay. If anything is wrong with the files, nothing changes.
    pub fn reopen(&mut self) -> Result<(), BadInput> {
        if self.level_files.is_empty() {
            return Err(BadInput(
                "a level that was handed over as triangles keeps the config that it began with".into(),
            ));
        }
        let config = read_config(&self.sources)?;
        let (level, level_files) = level_file::read(&self.sources, &config, &mut self.console)?;
        if level.frame != self.world.level.frame {
            return Err(BadInput("the level's up axis has changed, which needs a restart".into()));
        }
        let fresh = self.world.navigators.iter().map(|old| navigator_for(&level, &config, &old.class().name));
        let mut navigators = fresh.collect::<Result<Vec<_>, _>>()?;

        if !config.scripts.grants_the_same_as(&self.config.scripts) {
            self.console.warn("what scripts are granted changes only on a restart");
        }
        for ((new, old), file) in
            navigators.iter_mut().zip(&mut self.world.navigators).zip(&mut self.graph_files)
        {
            new.graph = std::mem::take(&mut old.graph);
            if new.fingerprint() != old.fingerprint() {
                file.refit(new, &mut self.console);
            }
        }
        self.world.refit(navigators);
        if config.crowd.pushing != self.config.crowd.pushing {
            self.world.set_pushing(config.crowd.pushing);
        }
        (self.config, self.level_files) = (config, level_files);
        Ok(())
    }
}
