//! Writing a graph over a file that it was not read from, and keeping copies of waypoint files.

use std::path::{Path, PathBuf};

use super::owner::LevelId;
use super::parsed::{ParsedFile, THIRD_PARTY};
use crate::app::console::Console;
use crate::app::error::Error;
use crate::app::import::node_format;
use crate::app::writer::{LockedFile, NumberedNames, Writer};
use crate::body::Class;
use crate::formats::text;
use crate::formats::waypoints::native::{self, Comments, Header, WaypointFile};
use crate::waypoints::Graph;
use crate::world::ClassNav;

/// What is needed to read or write any graph's file.
pub struct GraphIo<'a> {
    pub level: &'a LevelId,
    /// Whether drafts may go in the home folder. A run with no project keeps to the files that it was given.
    pub may_use_home: bool,
    pub writer: &'a mut Writer,
    pub console: &'a mut Console,
}

impl GraphIo<'_> {
    /// Writes a graph to any file but another level's or class's. A file that has comments keeps its own.
    pub fn write_graph(
        &mut self,
        path: &Path,
        graph: &Graph,
        header: Header,
        comments: &Comments,
    ) -> Result<(), Error> {
        if node_format(path).is_some() {
            return Err(Error::not_overwritten(path, format!("{THIRD_PARTY}. Name a `.toml` file")));
        }
        let locked = self.writer.lock(path)?;
        let Some(old_bytes) = &locked.content else {
            return self.writer.replace(locked, native::write(graph, &header, comments).as_bytes());
        };
        let old = ParsedFile::parse(path, old_bytes)?;
        if let Some(reason) = old.refusal(self.level, &header.class.name) {
            return Err(Error::not_overwritten(path, format!("{reason}. Name another file")));
        }
        let old_graph = old.graph(header.frame, header.class, self.console)?;
        // The same id at another spot is another waypoint, and does not get the old one's comments.
        let has_moved = |id| graph.get(id).is_some_and(|new| new.pos != old_graph.pos(id));
        let old_comments = old.comments().with_ids(|id| (!has_moved(id)).then_some(id));
        let text =
            native::write(graph, &header, if old_comments.is_empty() { comments } else { &old_comments });
        if drops_any(&old_graph, graph) || old_graph.waypoints().any(|old| graph.get(old.id) != Some(old)) {
            self.back_up(&locked, &text, header.class)?;
        }
        self.writer.replace(locked, text.as_bytes())
    }

    /// Keeps a copy of a file that is about to be replaced by `text`, and says where.
    pub fn back_up(&mut self, file: &LockedFile, text: &str, class: &Class) -> Result<(), Error> {
        let Some(old) = file.content.as_deref().filter(|&old| old != text.as_bytes()) else { return Ok(()) };
        let copy = self.keep_copy(&file.path, "backup", old, class)?;
        let note = format!("{} as it was is kept as {}", file.path.display(), copy.display());
        if may_have_hand_work(old, class) {
            self.console.note(&note);
        } else {
            self.console.hint(&note);
        }
        Ok(())
    }

    /// As [`Self::keep_copy`], for a graph that is in no file.
    pub fn keep_graph(
        &mut self,
        path: &Path,
        label: &str,
        graph: &Graph,
        class_nav: &ClassNav,
    ) -> Result<PathBuf, Error> {
        let text = native::write(graph, &self.level.header(path, class_nav), &Comments::default());
        self.keep_copy(path, label, text.as_bytes(), class_nav.class())
    }

    /// Keeps `bytes` as `NAME.LABEL.toml` beside the file at `path`, and returns the copy's path.
    pub fn keep_copy(
        &mut self,
        path: &Path,
        label: &str,
        bytes: &[u8],
        class: &Class,
    ) -> Result<PathBuf, Error> {
        let names = NumberedNames::of_graphs(path, label);
        self.writer.keep_copy(path, &names, bytes, |copy| may_have_hand_work(copy, class))
    }
}

/// Whether `new` lacks a waypoint or a link of `old`.
pub fn drops_any(old: &Graph, new: &Graph) -> bool {
    let changes = old.diff(new);
    changes.waypoints.iter().any(|&id| new.get(id).is_none())
        || changes.links.iter().any(|&pair| new.link_with_ends(pair).is_none())
}

pub fn drops_most_hand_work(old: &Graph, new: &Graph) -> bool {
    let dropped = old.ids().into_iter().filter(|&id| new.get(id).is_none() && old.is_hand_made(id)).count();
    dropped > 0 && 2 * dropped > old.ids().into_iter().filter(|&id| old.is_hand_made(id)).count()
}

fn may_have_hand_work(bytes: &[u8], class: &Class) -> bool {
    WaypointFile::parse(text::decode(bytes)).map_or(true, |file| file.may_have_hand_work(class))
}
