//! Telling the recorder's changes from a person's, so that a recording saves only its own.

use crate::waypoints::{Graph, GraphDiff};

#[derive(Clone, Default)]
pub struct EditTracker {
    /// What anyone but the recorder has changed since the last full save.
    other_edits: GraphDiff,
    /// The graph as the recorder last left it. `None` during its calls, and while nobody else is there to edit.
    last_seen: Option<Graph>,
}

impl EditTracker {
    /// Changes count as someone else's from here until [`Self::collect_edits`].
    pub fn watch(&mut self, graph: &Graph) {
        self.last_seen = Some(graph.without_history());
    }

    pub fn collect_edits(&mut self, graph: &Graph) {
        if let Some(last_seen) = self.last_seen.take() {
            let GraphDiff { waypoints, links, deleted } = last_seen.diff(graph);
            self.other_edits.waypoints.extend(waypoints);
            self.other_edits.links.extend(links);
            self.other_edits.deleted.extend(deleted);
        }
    }

    /// The graph with only the recorder's changes: whatever others have edited is as it is in `saved`.
    pub fn without_other_edits(&mut self, graph: &Graph, saved: &Graph) -> Graph {
        if self.last_seen.is_some() {
            self.collect_edits(graph);
            self.watch(graph);
        }
        let mut recorded = graph.without_history();
        recorded.take_from(saved, &self.other_edits);
        recorded.without_history()
    }

    /// Forgets others' edits, once the file and the graph agree.
    pub fn reset(&mut self, graph: &Graph) {
        self.other_edits = GraphDiff::default();
        if self.last_seen.is_some() {
            self.watch(graph);
        }
    }
}
