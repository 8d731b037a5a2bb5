//! Undoing all that a script has done to a session and its files.

use super::graphs::{GraphFile, OpenMode};
#[cfg(feature = "lua")]
use super::marks::Marks;
use super::session::Session;
use crate::waypoints::Graph;
use crate::world;

/// Must be given to [`Session::commit`] or [`Session::roll_back`] before another checkpoint is made.
pub struct Checkpoint {
    world: world::Snapshot,
    graphs: Vec<GraphSnapshot>,
    #[cfg(feature = "lua")]
    marks: Marks,
}

struct GraphSnapshot {
    graph: Graph,
    file: GraphFile,
    restored_drafts: usize,
}

impl Session {
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.writer.begin();
        self.trace_outside_changes();
        self.tracer.begin();
        let graphs = self.stores.iter().zip(&self.world.classes).map(|(store, class_nav)| GraphSnapshot {
            graph: class_nav.graph.clone(),
            file: store.file.clone(),
            restored_drafts: store.restored.len(),
        });
        Checkpoint {
            world: self.world.snapshot(),
            graphs: graphs.collect(),
            #[cfg(feature = "lua")]
            marks: self.marks.clone(),
        }
    }

    pub fn commit(&mut self, checkpoint: Checkpoint) {
        self.writer.commit();
        self.tracer.commit();
        for (class, before) in checkpoint.graphs.iter().enumerate() {
            let (store, class_nav, mut io) = self.graph_parts(class);
            store.back_up_if_overridden(&before.graph, &before.file.saved, class_nav, &mut io);
        }
    }

    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.writer.roll_back(&mut self.console);
        self.roll_back_graphs(checkpoint.graphs);
        self.world.restore(checkpoint.world);
        self.trace_outside_changes();
        self.tracer.roll_back();
        #[cfg(feature = "lua")]
        {
            self.marks = checkpoint.marks;
        }
    }

    /// The files must have been rolled back already.
    fn roll_back_graphs(&mut self, snapshots: Vec<GraphSnapshot>) {
        let old_class_count = snapshots.len();
        for (class, snapshot) in snapshots.into_iter().enumerate() {
            self.world.classes[class].graph = snapshot.graph;
            self.stores[class].file = snapshot.file;
            self.stores[class].restored.truncate(snapshot.restored_drafts);
        }
        // A class that has come into use since the checkpoint starts again from its file.
        for class in old_class_count..self.stores.len() {
            let name = self.world.classes[class].class().name.clone();
            let location = self.locate_additional_class(&name);
            let (store, class_nav, mut io) = self.graph_parts(class);
            class_nav.graph = Graph::default();
            store.restored.clear();
            match location.and_then(|location| GraphFile::open(location, OpenMode::Use, class_nav, &mut io)) {
                Ok(file) => store.file = file,
                Err(error) => io.console.error(error),
            }
        }
    }
}
