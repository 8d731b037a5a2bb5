//! A waypoint file with no level to prove it by.

use std::path::Path;

use super::reading::Reading;
use super::{Access, copies};
use crate::app::console::Console;
use crate::app::error::Error;
use crate::app::files;
use crate::app::sources::{Sources, class_named};
use crate::app::writer::Writer;
use crate::authoring::check::{self, Problem};
use crate::body::Class;
use crate::formats::waypoints::native::Header;
use crate::geometry::Frame;
use crate::waypoints::Graph;

pub struct Standalone {
    pub graph: Graph,
    pub class: Class,
    pub writer: Writer,
    reading: Reading,
}

impl Standalone {
    /// Of the `sources`, only the class and the config count.
    pub fn read(path: &Path, sources: &Sources, console: &mut Console) -> Result<Self, Error> {
        let config = sources.read_config()?;
        let reading = Reading::parse(path, files::read_text(path)?)?;
        let name = match &sources.class {
            Some(name) => name,
            None => reading.class(&config)?.unwrap_or(reading.usual_class()),
        };
        let class = class_named(&config, name)?;
        let graph = reading.graph(Frame::ZUp, &class, console)?;
        let mut writer = Writer::default();
        if let Some(path) = sources.config_path() {
            writer.protect(&path, "config");
        }
        Ok(Self { graph, class, writer, reading })
    }

    /// What can be told with no level, errors first.
    pub fn check(&self) -> Vec<Problem> {
        let mut problems = check::check_without_level(&self.graph);
        problems.extend(self.reading.flaws(&self.graph));
        problems.sort_by_key(|problem| problem.kind);
        problems
    }

    /// As Waypost's own kind of file, for the level that this one named.
    pub fn save_as(&mut self, path: &Path, console: &mut Console) -> Result<(), Error> {
        let level = self.reading.level();
        let header = Header { level: level.line_in(path), ..Header::without_level(Frame::ZUp, &self.class) };
        let mut access = Access { level: &level, may_use_home: false, writer: &mut self.writer, console };
        copies::write_over(path, &self.graph, header, &self.reading.comments(), &mut access)
    }
}
