//! A waypoint file with no level to prove it by.

use std::path::Path;

use super::io::GraphIo;
use super::parsed::ParsedFile;
use crate::app::console::Console;
use crate::app::error::Error;
use crate::app::sources::Sources;
use crate::app::writer::Writer;
use crate::authoring::check::{self, Problem};
use crate::body::Class;
use crate::formats::waypoints::native::Header;
use crate::geometry::Frame;
use crate::waypoints::Graph;

pub struct StandaloneGraph {
    pub graph: Graph,
    pub class: Class,
    pub writer: Writer,
    parsed: ParsedFile,
}

impl StandaloneGraph {
    /// Of the `sources`, only the class and the config count.
    pub fn read(path: &Path, sources: &Sources, console: &mut Console) -> Result<Self, Error> {
        let config = sources.read_config()?;
        let parsed = ParsedFile::read(path)?;
        let name = match &sources.class {
            Some(name) => name,
            None => parsed.class(&config)?.unwrap_or(parsed.default_class()),
        };
        let class = config.class(name)?;
        let graph = parsed.graph(Frame::ZUp, &class, console)?;
        let mut writer = Writer::default();
        if let Some(path) = sources.config_path() {
            writer.protect(&path, "config");
        }
        Ok(Self { graph, class, writer, parsed })
    }

    /// The problems that can be found with no level, errors first.
    pub fn check(&self) -> Vec<Problem> {
        let mut problems = check::check_without_level(&self.graph, Frame::ZUp);
        problems.extend(self.parsed.faults(&self.graph));
        problems.sort_by_key(|problem| problem.kind);
        problems
    }

    /// Saves in Waypost's own format, for the level that the original file named.
    pub fn save_as(&mut self, path: &Path, console: &mut Console) -> Result<(), Error> {
        let level = self.parsed.level();
        let header = Header { level: level.line_in(path), ..Header::without_level(Frame::ZUp, &self.class) };
        let mut io = GraphIo { level: &level, may_use_home: false, writer: &mut self.writer, console };
        io.write_graph(path, &self.graph, header, &self.parsed.comments())
    }
}
