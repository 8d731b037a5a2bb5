//! Taking back all that a script has done to a session and its files.

use super::graphs;
use super::session::Session;
#[cfg(feature = "lua")]
use crate::picture::Mark;
use crate::world;

/// Either [`Session::commit`] or [`Session::roll_back`] has to follow, before another is made.
pub struct Checkpoint {
    world: world::Snapshot,
    graphs: graphs::Snapshot,
    #[cfg(feature = "lua")]
    marks: Vec<Mark>,
}

impl Session {
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.writer.begin();
        Checkpoint {
            world: self.world.snapshot(),
            graphs: self.snapshot_graphs(),
            #[cfg(feature = "lua")]
            marks: self.marks.clone(),
        }
    }

    pub fn commit(&mut self, checkpoint: Checkpoint) {
        self.writer.commit();
        self.commit_graphs(checkpoint.graphs);
    }

    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.writer.roll_back(&mut self.console);
        self.restore_graphs(checkpoint.graphs);
        self.world.restore(checkpoint.world);
        #[cfg(feature = "lua")]
        {
            self.marks = checkpoint.marks;
        }
    }
}
