//! Writing a graph over a file that it was not read from, and the copies that are kept of waypoint files.

use std::path::{Path, PathBuf};

use super::Access;
use super::reading::Reading;
use crate::app::error::Error;
use crate::app::writer::{self, Locked, Series};
use crate::body::Class;
use crate::formats::text;
use crate::formats::waypoints::native::{self, Comments, Header, WaypointFile};
use crate::waypoints::Graph;
use crate::world::ClassNav;

/// Never over another level's or class's. The file keeps its own comments, if it has any.
pub fn write_over(
    path: &Path,
    graph: &Graph,
    header: Header,
    comments: &Comments,
    access: &mut Access,
) -> Result<(), Error> {
    let locked = access.writer.lock(path)?;
    let Some(old) = locked.content.as_deref().map(text::decode) else {
        return access.writer.replace(locked, native::write(graph, &header, comments).as_bytes());
    };
    let old = Reading::parse(path, old)?;
    if let Some(why) = old.refusal(access.level, &header.class.name) {
        return Err(writer::refusal(path, &format!("{why}. Name another file")));
    }
    let old_graph = old.graph(header.frame, header.class, access.console)?;
    let is_changed = |id| old_graph.get(id).is_some_and(|old| graph.get(id) != Some(old));
    let is_loss = drops_any(&old_graph, graph) || old_graph.ids().into_iter().any(is_changed);
    // The same id at another spot is another waypoint.
    let own = old
        .comments()
        .with_ids(|id| graph.get(id).is_none_or(|new| new.pos == old_graph.pos(id)).then_some(id));
    let text = native::write(graph, &header, if own.is_empty() { comments } else { &own });
    if is_loss {
        back_up(&locked, &text, header.class, access)?;
    }
    access.writer.replace(locked, text.as_bytes())
}

/// Whether `new` lacks a waypoint or a link of `old`.
pub fn drops_any(old: &Graph, new: &Graph) -> bool {
    let changes = old.differences(new);
    changes.waypoints.iter().any(|&id| new.get(id).is_none())
        || changes.links.iter().any(|&pair| new.link_with_ends(pair).is_none())
}

pub fn drops_most_hand_work(old: &Graph, new: &Graph) -> bool {
    let dropped = old.ids().into_iter().filter(|&id| new.get(id).is_none() && old.is_hand_made(id)).count();
    dropped > 0 && 2 * dropped > old.ids().into_iter().filter(|&id| old.is_hand_made(id)).count()
}

/// Keeps a graph that is in no file beside its `original`, and gives the copy's name.
pub fn keep_graph(
    original: &Path,
    label: &str,
    graph: &Graph,
    class_nav: &ClassNav,
    access: &mut Access,
) -> Result<PathBuf, Error> {
    let text = native::write(graph, &super::header(original, access.level, class_nav), &Comments::default());
    keep(original, label, text.as_bytes(), class_nav.class(), access)
}

/// Keeps a copy of a file that is about to be replaced by `text`, and says where.
pub fn back_up(file: &Locked, text: &str, class: &Class, access: &mut Access) -> Result<(), Error> {
    let Some(old) = file.content.as_deref().filter(|&old| old != text.as_bytes()) else { return Ok(()) };
    let copy = keep(&file.path, "backup", old, class, access)?;
    let note = format!("{} as it was is kept as {}", file.path.display(), copy.display());
    if may_have_hand_work(old, class) {
        access.console.note(&note);
    } else {
        access.console.hint(&note);
    }
    Ok(())
}

pub fn keep(
    original: &Path,
    label: &str,
    bytes: &[u8],
    class: &Class,
    access: &mut Access,
) -> Result<PathBuf, Error> {
    let series = Series::of_graphs(original, label);
    access.writer.keep_copy(original, &series, bytes, |copy| may_have_hand_work(copy, class))
}

fn may_have_hand_work(bytes: &[u8], class: &Class) -> bool {
    WaypointFile::parse(text::decode(bytes)).map_or(true, |file| file.may_have_hand_work(class))
}
