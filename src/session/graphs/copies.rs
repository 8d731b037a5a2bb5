//! Writing a graph over a file that it was not read from, and the copies that are kept of waypoint files.

use std::path::{Path, PathBuf};

use super::Access;
use super::reading::Reading;
use crate::formats::text;
use crate::formats::waypoint_file::{self, Comments, Header, WaypointFile};
use crate::session::BadInput;
use crate::session::writer::{Locked, Series};
use crate::waypoints::Graph;

/// Never over another level's or class's. The file keeps its own comments, if it has any.
pub fn write_over(
    path: &Path,
    graph: &Graph,
    header: Header,
    comments: &Comments,
    access: &mut Access,
) -> Result<(), BadInput> {
    let locked = access.writer.lock(path)?;
    let Some(old) = locked.content.as_deref().map(text::decode) else {
        return access.writer.replace(locked, waypoint_file::write(graph, &header, comments).as_bytes());
    };
    let old = Reading::parse(path, old)?;
    if let Some(why) = old.refusal(access.level, header.class) {
        return Err(BadInput(format!("{}: not overwritten, since {why}. Name another file", path.display())));
    }
    let old_graph = old.graph(header.frame, header.class, access.console)?;
    let is_changed = |id| old_graph.get(id).is_some_and(|old| graph.get(id) != Some(old));
    let is_loss = drops_any(&old_graph, graph) || old_graph.ids().into_iter().any(is_changed);
    // The same id at another spot is another waypoint.
    let own = old
        .comments()
        .with_ids(|id| graph.get(id).is_none_or(|new| new.pos == old_graph.pos(id)).then_some(id));
    let text = waypoint_file::write(graph, &header, if own.is_empty() { comments } else { &own });
    if is_loss {
        back_up(&locked, &text, access)?;
    }
    access.writer.replace(locked, text.as_bytes())
}

/// Whether `new` lacks a waypoint or a link of `old`.
pub fn drops_any(old: &Graph, new: &Graph) -> bool {
    let changes = old.differences(new);
    changes.waypoints.iter().any(|&id| new.get(id).is_none())
        || changes.links.iter().any(|&pair| new.placed_link(pair).is_none())
}

/// Keeps a copy of a file that is about to be replaced by `text`, and says where.
pub fn back_up(file: &Locked, text: &str, access: &mut Access) -> Result<(), BadInput> {
    if let Some(old) = file.content.as_deref().filter(|&old| old != text.as_bytes()) {
        let copy = keep(&file.path, "backup", old, access)?;
        access.console.note(&format!("{} as it was is kept as {}", file.path.display(), copy.display()));
    }
    Ok(())
}

pub fn keep(original: &Path, label: &str, bytes: &[u8], access: &mut Access) -> Result<PathBuf, BadInput> {
    let has_hand_work =
        |bytes: &[u8]| WaypointFile::parse(text::decode(bytes)).map_or(true, |file| file.has_hand_work());
    access.writer.keep_copy(original, &Series::of_graphs(original, label), bytes, has_hand_work)
}
