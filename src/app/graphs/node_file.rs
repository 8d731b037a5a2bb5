//! Saving a graph over the file of YaPB's or POD-Bot's that it was read from.

use super::io::GraphIo;
use super::parsed::ParsedFile;
use crate::app::error::Error;
use crate::app::writer::LockedFile;
use crate::formats::waypoints::yapb::{Export, NodeFormat};
use crate::world::ClassNav;

pub const NO_RECORDING: &str =
    "a walk cannot be recorded into a game's file. Convert it to `.toml`, and record on that";
pub const NO_MERGING: &str = "it has changed while there were unsaved edits, and a game's file cannot be merged. Save the edits to a `.toml`";

/// Keeps a copy of the file, and of a graph that has more than the file can hold. Gives what the file then holds.
pub fn save(
    locked: LockedFile,
    format: NodeFormat,
    class_nav: &ClassNav,
    io: &mut GraphIo,
) -> Result<ParsedFile, Error> {
    let (path, graph) = (locked.path.clone(), &class_nav.graph);
    let (file, losses) = Export::new(graph, Some(class_nav), format)
        .and_then(|export| export.finish(graph, Some(class_nav), io.level.map_file()))
        .map_err(|error| Error::not_overwritten(&path, error))?;
    if !losses.is_empty() {
        let copy = io.keep_graph(&path, "backup", graph, class_nav)?;
        io.console.warn(format!(
            "left out of {}: {}. The whole graph is kept as {}",
            path.display(),
            losses.join("; "),
            copy.display()
        ));
    }
    let bytes = format.write(&file);
    io.writer.replace_keeping_copy(locked, &bytes, |_| false, io.console)?;
    ParsedFile::parse(&path, &bytes)
}
