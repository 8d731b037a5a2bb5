//! The parts of a trace. A trace file is a header, and then these in the order in which they came about.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::entry::{Entry, Point, ScriptLine};
use super::sample::Sample;

#[derive(Clone, Serialize, Deserialize)]
pub enum Record {
    /// A later one replaces an earlier.
    Scene(Arc<Scene>),
    /// The main class's graph, as a waypoint file. A later one replaces an earlier.
    Graph(Arc<str>),
    /// Takes the next `LineId`.
    Line(Arc<ScriptLine>),
    Entry(Arc<Entry>),
    Sample(Arc<Sample>),
    /// The run has ended in good order, at this time.
    End(f64),
}

/// What it takes to open the level again.
#[derive(Serialize, Deserialize)]
pub struct Scene {
    /// The level's whole path.
    pub path: String,
    /// A hash of the level's collision and fixtures.
    pub hash: u64,
    pub config: String,
    pub class: String,
    /// The whole path and the content of each of the level's files. Empty if they are too large to go with every trace.
    pub files: Vec<(String, Vec<u8>)>,
    /// In place of files, for a level that was handed over as triangles.
    pub triangles: Vec<[Point; 3]>,
}
