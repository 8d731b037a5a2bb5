//! Reading the config and the level again under a running world.

use super::{BadInput, Session, navigator_for, read_config, read_level};

impl Session {
    /// Bots and graphs stay. If anything is wrong with the files, nothing changes.
    pub fn reopen(&mut self) -> Result<(), BadInput> {
        let config = read_config(&self.sources)?;
        let (level, level_files) = read_level(&self.sources.level, &config)?;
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
        (self.config, self.level_files) = (config, level_files);
        Ok(())
    }
}
