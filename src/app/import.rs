//! Importing another program's waypoint file.

use std::path::Path;

use super::console::Console;
use super::error::Error;
use super::files;
use crate::body::{Class, Physics};
use crate::formats::text;
use crate::formats::waypoints::nexuiz::{GameWaypoints, LINK_FILES};
use crate::formats::waypoints::third_party::{FileFlaw, ImportedGraph, WaypointFormat};
use crate::formats::waypoints::yapb::{NodeFile, NodeFormat};
use crate::geometry::Frame;
use crate::waypoints::Graph;

pub enum Import {
    /// Nexuiz's or Xonotic's waypoints, whose links are in files beside them.
    Nexuiz(GameWaypoints),
    /// A format that holds the whole graph in one file.
    SingleFile(ImportedGraph),
    /// YaPB's or POD-Bot's, which alone can be saved again.
    Nodes(NodeFormat, NodeFile),
}

impl Import {
    /// `None` for a file that is not in a binary format.
    pub fn read_binary(path: &Path, bytes: &[u8]) -> Result<Option<Self>, Error> {
        // A text under such a name is read as the text that it is.
        let by_name = || node_format(path).filter(|_| WaypointFormat::detect(&text::decode(bytes)).is_none());
        let Some(format) = NodeFormat::detect(bytes).or_else(by_name) else { return Ok(None) };
        Ok(Some(Self::Nodes(format, format.read(bytes).map_err(|error| Error::in_file(path, error))?)))
    }

    /// `None` for a file in Waypost's own format, or in no known format.
    pub fn read(path: &Path, text: &str) -> Result<Option<Self>, Error> {
        let in_file = |error| Error::in_file(path, error);
        let format = WaypointFormat::detect(text)
            .or_else(|| format_by_extension(path))
            .unwrap_or(WaypointFormat::Toml);
        if format != WaypointFormat::Nexuiz {
            return Ok(format.read(text).map_err(in_file)?.map(Self::SingleFile));
        }
        let mut waypoints = GameWaypoints::read(text).map_err(in_file)?;
        let readers = [GameWaypoints::read_links, GameWaypoints::read_hardwired_links];
        for (ending, read) in LINK_FILES.into_iter().zip(readers) {
            let path = files::with_suffix(path, ending);
            if path.exists() {
                let links = files::read_text(&path)?;
                read(&mut waypoints, &links).map_err(|error| Error::in_file(&path, error))?;
            }
        }
        Ok(Some(Self::Nexuiz(waypoints)))
    }

    /// The class that the file names.
    pub fn class(&self) -> Option<&str> {
        match self {
            Self::Nexuiz(waypoints) => Some(waypoints.game.name()),
            Self::SingleFile(imported) => imported.class.as_deref(),
            Self::Nodes(..) => None,
        }
    }

    /// The class to use when neither the file nor a level gives one.
    pub fn default_class(&self) -> &'static str {
        match self {
            Self::Nexuiz(waypoints) => waypoints.game.name(),
            Self::SingleFile(imported) => imported.default_class,
            Self::Nodes(..) => "cstrike",
        }
    }

    pub fn has_links(&self) -> bool {
        match self {
            Self::Nexuiz(waypoints) => waypoints.has_links(),
            Self::SingleFile(_) | Self::Nodes(..) => true,
        }
    }

    /// What is wrong with a file that its game loads all the same, in order of line.
    pub fn faults(&self) -> Vec<FileFlaw> {
        match self {
            Self::Nexuiz(_) => Vec::new(),
            Self::SingleFile(imported) => imported.flaws.clone(),
            Self::Nodes(_, file) => file.flaws(),
        }
    }

    /// Builds the graph, and warns of the file's flaws and of what was left out.
    pub fn graph(&self, class: &Class, physics: Option<&Physics>, console: &mut Console) -> Graph {
        match &self.faults()[..] {
            [] => {}
            [only] => console.warn(format!("the waypoint file has a flaw: {only}")),
            flaws @ [first, ..] => {
                let from = first.line.map(|line| format!(", from line {line} on")).unwrap_or_default();
                console.warn(format!(
                    "the waypoint file has {} flaws{from}; `waypost check` lists them",
                    flaws.len()
                ));
            }
        }
        let imported = match self {
            Self::Nexuiz(waypoints) => return waypoints.graph(class, physics),
            Self::Nodes(_, file) => return file.graph(class, physics),
            Self::SingleFile(imported) => imported,
        };
        for loss in &imported.losses {
            console.warn(format!("left out: {loss}"));
        }
        imported.graph(physics.map_or(Frame::ZUp, |physics| physics.level.frame), class)
    }
}

pub fn format_by_extension(path: &Path) -> Option<WaypointFormat> {
    WaypointFormat::by_extension(path.extension()?.to_str()?)
}

pub fn node_format(path: &Path) -> Option<NodeFormat> {
    NodeFormat::by_extension(path.extension()?.to_str()?)
}

/// Whether a file holds waypoints: by its extension, or by its content where a level may have that extension too.
pub fn is_waypoint_file(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    if node_format(path).is_some()
        || format_by_extension(path)
            .is_some_and(|format| !matches!(format, WaypointFormat::Toml | WaypointFormat::Json))
    {
        return true;
    }
    let Ok(bytes) = files::read(path) else { return false };
    // A binary level may be large, so its first bytes rule it out.
    let is_binary = text::decode(&bytes[..bytes.len().min(512)]).contains('\0');
    NodeFormat::detect(&bytes).is_some()
        || !is_binary && WaypointFormat::detect(&text::decode(&bytes)).is_some()
}
