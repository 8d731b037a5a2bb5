//! Waypost's own waypoint file: TOML, a line to a waypoint, in order of id. See `docs/files.md`.

mod comments;
mod rows;
mod stamp;
mod write;

use std::collections::BTreeSet;

use serde::Deserialize;
use toml::Spanned;
use toml::de::DeTable;

pub use comments::Comments;
pub use stamp::HandEdits;
pub use write::{Header, write, write_unsaved};

use crate::body::Class;
use crate::formats::flaw::Flaw;
use crate::geometry::Frame;
use crate::waypoints::{Graph, Props, Waypoint, WaypointId};
use rows::{Row, checked_id};

/// Version 2 only adds keys, so one reader serves both.
const VERSION: u32 = 2;

/// A file that has been parsed, but not yet given its class.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WaypointFile {
    #[serde(rename = "version")]
    _version: u32,
    class: Spanned<String>,
    pub level: Option<LevelLine>,
    /// Without one, the links are proved when the file is opened.
    fingerprint: Option<String>,
    #[serde(default)]
    last_id: Option<Spanned<u32>>,
    #[serde(default)]
    props: Props,
    waypoints: Vec<Spanned<Row>>,
    /// Only a file of unsaved edits has this.
    before: Option<Before>,
    #[serde(skip)]
    text: String,
}

/// The level that a graph is for.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LevelLine {
    /// From the waypoint file's folder. A level that a game hands over as triangles has none.
    pub path: Option<String>,
    /// Of its collision and fixtures, by which it is known after a move.
    pub hash: Option<String>,
}

/// What takes a graph with unsaved edits back to the one that was saved.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Before {
    last_id: u32,
    #[serde(default)]
    props: Props,
    added: BTreeSet<u32>,
    /// The rows that were changed or removed, as they were.
    rows: Vec<Spanned<Row>>,
}

pub fn hash_text(hash: u64) -> String {
    format!("{hash:016x}")
}

impl WaypointFile {
    pub fn parse(text: String) -> Result<Self, Flaw> {
        let cut_short = |what: &str| {
            Flaw::at_offset(
                &text,
                text.len(),
                format!("the file is cut short, or is no waypoint file: {what}"),
            )
        };
        let table = DeTable::parse(&text).map_err(|error| match error.span() {
            _ if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<< ")) => {
                Flaw::at_line(
                    line + 1,
                    "a merge has left a conflict here; keep the rows that you want, and delete its markers",
                )
            }
            Some(span) if span.end >= text.trim_end().len() => cut_short(error.message()),
            _ => Flaw::from_toml(&text, &error),
        })?;
        // A later version's other keys would only give confusing errors.
        let version = table.get_ref().get("version").ok_or_else(|| cut_short("it has no `version`"))?;
        if !text[version.span()].parse().is_ok_and(|version| (1..=VERSION).contains(&version)) {
            let cause = format!(
                "the format version is {}, but this Waypost reads versions 1 to {VERSION}",
                &text[version.span()]
            );
            return Err(Flaw::at_offset(&text, version.span().start, cause));
        }
        table.get_ref().get("waypoints").ok_or_else(|| cut_short("it has no `waypoints`"))?;
        let file = Self::deserialize(toml::Deserializer::from(table))
            .map_err(|error| Flaw::from_toml(&text, &error))?;
        Ok(Self { text, ..file })
    }

    pub fn class(&self) -> &str {
        self.class.get_ref()
    }

    pub fn class_flaw(&self, cause: String) -> Flaw {
        Flaw::at_offset(&self.text, self.class.span().start, cause)
    }

    /// Whether it was proved against this fingerprint; `None` if it does not say.
    pub fn has_fingerprint(&self, fingerprint: u64) -> Option<bool> {
        self.fingerprint.as_ref().map(|own| *own == hash_text(fingerprint))
    }

    pub fn comments(&self) -> Comments {
        Comments::read(&self.text)
    }

    /// False only if it is just as the recorder or the generator left it.
    pub fn may_have_hand_work(&self, class: &Class) -> bool {
        let Ok((graph, edits)) = self.graph_and_edits(Frame::ZUp, class) else { return true };
        graph.ids().into_iter().any(|id| graph.is_hand_made(id))
            || !edits.unproved.is_empty()
            || !self.comments().is_empty()
    }

    pub fn graph(&self, frame: Frame, class: &Class) -> Result<Graph, Flaw> {
        self.graph_and_edits(frame, class).map(|(graph, _)| graph)
    }

    /// Also gives where the file no longer says what Waypost wrote. A waypoint that was added or moved
    /// there is marked as placed by hand.
    pub fn graph_and_edits(&self, frame: Frame, class: &Class) -> Result<(Graph, HandEdits), Flaw> {
        let rows: Vec<_> = self.waypoints.iter().collect();
        let mut graph = self.graph_of(&rows, frame, class)?;
        graph.props.clone_from(&self.props);
        if let Some(last) = &self.last_id {
            let id = checked_id(*last.get_ref());
            graph.retire_ids_through(
                id.map_err(|cause| Flaw::at_offset(&self.text, last.span().start, cause))?.0,
            );
        }
        let stamps = rows.iter().map(|row| (WaypointId(row.get_ref().id), row.get_ref().proof.as_deref()));
        let edits = HandEdits::find(&graph, frame, stamps.collect());
        for &id in edits.added.union(&edits.moved) {
            if let Some(waypoint) = graph.get(id) {
                graph.put(Waypoint { by_hand: true, ..waypoint.clone() });
            }
        }
        Ok((graph.without_history(), edits))
    }

    /// The graph that unsaved edits were made to, if the file says.
    pub fn graph_before(&self, frame: Frame, class: &Class) -> Result<Option<Graph>, Flaw> {
        let Some(before) = &self.before else { return Ok(None) };
        let replaced: BTreeSet<_> = before.rows.iter().map(|row| row.get_ref().id).collect();
        let is_unchanged = |id| !before.added.contains(&id) && !replaced.contains(&id);
        let unchanged = self.waypoints.iter().filter(|row| is_unchanged(row.get_ref().id));
        let mut graph = self.graph_of(&Vec::from_iter(unchanged.chain(&before.rows)), frame, class)?;
        graph.props.clone_from(&before.props);
        graph.retire_ids_through(before.last_id.min(WaypointId::LARGEST));
        Ok(Some(graph.without_history()))
    }

    fn graph_of(&self, rows: &[&Spanned<Row>], frame: Frame, class: &Class) -> Result<Graph, Flaw> {
        let mut graph = Graph::default();
        let flaw = |row: &Spanned<Row>, cause| Flaw::at_offset(&self.text, row.span().start, cause);
        for row in rows {
            row.get_ref().add_to(&mut graph, frame).map_err(|cause| flaw(row, cause))?;
        }
        for row in rows {
            row.get_ref().add_links_to(&mut graph, frame, class).map_err(|cause| flaw(row, cause))?;
        }
        Ok(graph)
    }
}
