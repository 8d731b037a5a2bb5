//! Taking back all that a reload has done, when it fails.

use mlua::{Function, Lua, Result};

use super::{Context, Playback};
use crate::app;

/// Either [`Context::commit`] or [`Context::roll_back`] has to follow.
pub struct Checkpoint {
    session: app::Checkpoint,
    /// Puts back every Lua table that outlives a load.
    restore_tables: Function,
    /// The bytes that their copies take, which are not the scripts' to pay for.
    copied: usize,
    pace: Playback,
}

impl Context {
    pub(super) fn checkpoint(&self, lua: &Lua) -> Result<Checkpoint> {
        let used = lua.used_memory();
        let restore_tables = self.internal("snapshot")?.call((&self.bots, &self.kinds, &self.zones))?;
        let copied = lua.used_memory().saturating_sub(used);
        self.headroom.update(|bytes| bytes + copied);
        Ok(Checkpoint {
            session: self.session.borrow_mut().checkpoint(),
            restore_tables,
            copied,
            pace: self.playback.get(),
        })
    }

    pub(super) fn commit(&self, checkpoint: Checkpoint) {
        self.headroom.update(|bytes| bytes.saturating_sub(checkpoint.copied));
        self.session.borrow_mut().commit(checkpoint.session);
    }

    pub(super) fn roll_back(&self, checkpoint: Checkpoint) -> Result<()> {
        self.headroom.update(|bytes| bytes.saturating_sub(checkpoint.copied));
        self.session.borrow_mut().roll_back(checkpoint.session);
        self.playback.set(checkpoint.pace);
        checkpoint.restore_tables.call(())
    }
}
