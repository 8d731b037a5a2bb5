//! Telling the recorder's changes from a person's, so that a recording saves only its own.

use crate::waypoints::{Graph, GraphDiff};

#[derive(Clone, Default)]
pub struct Authorship {
    /// What anyone but the recorder has changed since the last full save.
    by_others: GraphDiff,
    /// The graph as the recorder last left it. `None` during its calls, and while nobody else is there to edit.
    last_seen: Option<Graph>,
}

impl Authorship {
    /// What changes from here on is someone else's, until [`Self::note_edits`].
    pub fn watch(&mut self, graph: &Graph) {
        self.last_seen = Some(graph.without_history());
    }

    pub fn note_edits(&mut self, graph: &Graph) {
        if let Some(last_seen) = self.last_seen.take() {
            let GraphDiff { waypoints, links } = last_seen.differences(graph);
            self.by_others.waypoints.extend(waypoints);
            self.by_others.links.extend(links);
        }
    }

    /// The graph with others' edits taken back to how they are in the `saved` one.
    pub fn recorders_part(&mut self, graph: &Graph, saved: &Graph) -> Graph {
        if self.last_seen.is_some() {
            self.note_edits(graph);
            self.watch(graph);
        }
        let mut part = graph.without_history();
        part.take_from(saved, &self.by_others);
        part.without_history()
    }

    pub fn note_full_save(&mut self, graph: &Graph) {
        self.by_others = GraphDiff::default();
        if self.last_seen.is_some() {
            self.watch(graph);
        }
    }
}
