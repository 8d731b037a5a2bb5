//! Work that is under way on another thread. `background` starts it, and takes its results.

use crate::app::{GraphBase, Worker};
use crate::waypoints::Graph;

/// The generator at work on a copy of the world, with a Lua of its own. Dropping this cancels it.
pub struct Generation {
    pub(super) base: GraphBase,
    pub(super) options: serde_json::Value,
    /// Gives the graph and its coverage.
    pub worker: Worker<(Graph, f64)>,
}

/// What an entry at the prompt waits for.
pub enum EntryWork {
    /// Has the index of a class, and the options of `generator.run`. Only the host can start a generation.
    WantsGeneration(usize, serde_json::Value),
    Generation(Generation),
    Check(Worker<serde_json::Value>),
}
