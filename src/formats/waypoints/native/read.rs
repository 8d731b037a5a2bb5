//! Reading a waypoint file into a graph.

use std::collections::BTreeSet;

use serde::Deserialize;
use toml::Spanned;
use toml::de::DeTable;

use super::comments::Comments;
use super::header::{LevelLine, VERSION, hash_text};
use super::rows::{Row, checked_id};
use super::stamp::HandEdits;
use crate::body::Class;
use crate::formats::error::ParseError;
use crate::geometry::{Frame, is_valid_position};
use crate::waypoints::{DeletedSpot, Graph, Props, Waypoint, WaypointId};

/// A file that has been parsed, but not yet given its class.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WaypointFile {
    #[serde(rename = "version")]
    _version: u32,
    class: Spanned<String>,
    pub level: Option<LevelLine>,
    /// Without a fingerprint, the links are proved when the file is opened.
    fingerprint: Option<String>,
    last_id: Option<Spanned<u32>>,
    #[serde(default)]
    props: Props,
    #[serde(default)]
    deleted: Vec<Spanned<[f64; 3]>>,
    waypoints: Vec<Spanned<Row>>,
    /// Present only in a file of unsaved edits.
    before: Option<Before>,
    #[serde(skip)]
    text: String,
}

/// What takes a graph with unsaved edits back to the one that was saved.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Before {
    last_id: u32,
    #[serde(default)]
    props: Props,
    #[serde(default)]
    deleted: Vec<Spanned<[f64; 3]>>,
    added: BTreeSet<u32>,
    /// The rows that were changed or removed, as they were.
    rows: Vec<Spanned<Row>>,
}

impl WaypointFile {
    pub fn parse(text: String) -> Result<Self, ParseError> {
        let cut_short = |what: &str| {
            let cause = format!("the file is cut short, or is no waypoint file: {what}");
            ParseError::at_offset(&text, text.len(), cause)
        };
        let table = DeTable::parse(&text).map_err(|error| {
            if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
                let cause =
                    "a merge has left a conflict here; keep the rows that you want, and delete its markers";
                ParseError::at_line(line + 1, cause)
            } else if error.span().is_some_and(|span| span.end >= text.trim_end().len()) {
                cut_short(error.message())
            } else {
                ParseError::from_toml(&text, &error)
            }
        })?;
        // A later version's other keys would only give confusing errors.
        let version = table.get_ref().get("version").ok_or_else(|| cut_short("it has no `version`"))?;
        let number = &text[version.span()];
        if !number.parse().is_ok_and(|number| (1..=VERSION).contains(&number)) {
            let cause =
                format!("the format version is {number}, but this Waypost reads versions 1 to {VERSION}");
            return Err(ParseError::at_offset(&text, version.span().start, cause));
        }
        if !table.get_ref().contains_key("waypoints") {
            return Err(cut_short("it has no `waypoints`"));
        }
        let file = Self::deserialize(toml::Deserializer::from(table))
            .map_err(|error| ParseError::from_toml(&text, &error))?;
        Ok(Self { text, ..file })
    }

    pub fn class(&self) -> &str {
        self.class.get_ref()
    }

    /// An error on the line that names the class.
    pub fn class_error(&self, cause: String) -> ParseError {
        self.error_at(&self.class, cause)
    }

    fn error_at<T>(&self, value: &Spanned<T>, cause: String) -> ParseError {
        ParseError::at_offset(&self.text, value.span().start, cause)
    }

    /// Whether the links were proved against this fingerprint; `None` if the file does not say.
    pub fn has_fingerprint(&self, fingerprint: u64) -> Option<bool> {
        self.fingerprint.as_ref().map(|own| *own == hash_text(fingerprint))
    }

    pub fn comments(&self) -> Comments {
        Comments::read(&self.text)
    }

    /// False only if the file is just as the recorder or the generator left it.
    pub fn may_have_hand_work(&self, class: &Class) -> bool {
        let Ok((graph, edits)) = self.graph_and_edits(Frame::ZUp, class) else { return true };
        graph.ids().into_iter().any(|id| graph.is_hand_made(id))
            || !edits.unproved.is_empty()
            || !graph.deleted().is_empty()
            || !self.comments().is_empty()
    }

    pub fn graph(&self, frame: Frame, class: &Class) -> Result<Graph, ParseError> {
        self.graph_and_edits(frame, class).map(|(graph, _)| graph)
    }

    /// The graph, and the rows that differ from what Waypost wrote. A waypoint that was added or moved
    /// in the file is marked as placed by hand.
    pub fn graph_and_edits(&self, frame: Frame, class: &Class) -> Result<(Graph, HandEdits), ParseError> {
        let rows: Vec<_> = self.waypoints.iter().collect();
        let mut graph = self.build_graph(&rows, frame, class)?;
        graph.props.clone_from(&self.props);
        self.add_deleted(&mut graph, &self.deleted, frame)?;
        if let Some(last) = &self.last_id {
            let id = checked_id(*last.get_ref()).map_err(|cause| self.error_at(last, cause))?;
            graph.retire_ids_through(id.0);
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
    pub fn graph_before(&self, frame: Frame, class: &Class) -> Result<Option<Graph>, ParseError> {
        let Some(before) = &self.before else { return Ok(None) };
        let replaced: BTreeSet<_> = before.rows.iter().map(|row| row.get_ref().id).collect();
        let is_unchanged = |id| !before.added.contains(&id) && !replaced.contains(&id);
        let unchanged = self.waypoints.iter().filter(|row| is_unchanged(row.get_ref().id));
        let rows: Vec<_> = unchanged.chain(&before.rows).collect();
        let mut graph = self.build_graph(&rows, frame, class)?;
        graph.props.clone_from(&before.props);
        self.add_deleted(&mut graph, &before.deleted, frame)?;
        graph.retire_ids_through(before.last_id.min(WaypointId::MAX));
        Ok(Some(graph.without_history()))
    }

    fn add_deleted(
        &self,
        graph: &mut Graph,
        spots: &[Spanned<[f64; 3]>],
        frame: Frame,
    ) -> Result<(), ParseError> {
        for spot in spots {
            let pos = frame.to_internal(*spot.get_ref());
            if !is_valid_position(pos) {
                return Err(self.error_at(
                    spot,
                    "a position in `deleted` is not three finite numbers within ±1e9".into(),
                ));
            }
            graph.set_deleted(DeletedSpot::at(pos), true);
        }
        Ok(())
    }

    fn build_graph(&self, rows: &[&Spanned<Row>], frame: Frame, class: &Class) -> Result<Graph, ParseError> {
        let mut graph = Graph::default();
        for row in rows {
            row.get_ref().add_to(&mut graph, frame).map_err(|cause| self.error_at(row, cause))?;
        }
        for row in rows {
            row.get_ref()
                .add_links_to(&mut graph, frame, class)
                .map_err(|cause| self.error_at(row, cause))?;
        }
        Ok(graph)
    }
}
