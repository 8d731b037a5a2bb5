//! The comments of a file, each tied to the key or the waypoint that it is about.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::waypoints::WaypointId;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    Key(String),
    Row(WaypointId),
    /// The `]` after the last row.
    ListEnd,
    FileEnd,
}

#[derive(Clone, Default)]
struct Attached {
    /// The lines above. An empty string is a blank line.
    above: Vec<String>,
    beside: Option<String>,
}

#[derive(Clone, Default)]
pub struct Comments(BTreeMap<Anchor, Attached>);

impl Comments {
    /// A comment at the end of a line goes with what is on that line. Any other comment goes with what follows it.
    pub(super) fn read(text: &str) -> Self {
        let mut comments = Self::default();
        if !text.contains('#') {
            return comments;
        }
        let anchors = anchors_in(text);
        for token in Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment) {
            let start = token.span().start();
            let end = token.span().end();
            let comment = text[start..end].trim_end().to_owned();
            let is_alone = text[..start].rsplit('\n').next().is_none_or(|before| before.trim().is_empty());
            let next = anchors.partition_point(|(span, _)| span.start <= start);
            let previous = next.checked_sub(1).map(|index| &anchors[index]);
            let owner = previous.filter(|(span, _)| !is_alone || start < span.end).or(anchors.get(next));
            let attached =
                comments.0.entry(owner.map_or(Anchor::FileEnd, |(_, anchor)| anchor.clone())).or_default();
            if is_alone {
                attached.above.push(comment);
                if text[end..].lines().nth(1).is_some_and(|line| line.trim().is_empty()) {
                    attached.above.push(String::new());
                }
            } else {
                // A row that was spread over several lines may have a comment beside each.
                attached.above.extend(attached.beside.replace(comment));
            }
        }
        comments
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A copy with each row's comments moved to another id, or left out.
    pub fn with_ids(&self, new_id: impl Fn(WaypointId) -> Option<WaypointId>) -> Self {
        let moved = self.0.iter().filter_map(|(anchor, attached)| match anchor {
            Anchor::Row(id) => Some((Anchor::Row(new_id(*id)?), attached.clone())),
            other => Some((other.clone(), attached.clone())),
        });
        Self(moved.collect())
    }

    /// The waypoints that have comments.
    pub(super) fn ids(&self) -> impl Iterator<Item = WaypointId> {
        self.0.keys().filter_map(|anchor| if let Anchor::Row(id) = anchor { Some(*id) } else { None })
    }

    pub(super) fn has(&self, anchor: &Anchor) -> bool {
        self.0.contains_key(anchor)
    }

    /// Adds a line to `text` with its comments. With no line, only the comments are added.
    pub(super) fn write(&self, text: &mut String, anchor: &Anchor, line: Option<&str>) {
        let nothing = Attached::default();
        let Attached { above, beside } = self.0.get(anchor).unwrap_or(&nothing);
        let indent = if matches!(anchor, Anchor::Row(_) | Anchor::ListEnd) { "  " } else { "" };
        for comment in above.iter().chain(beside.iter().filter(|_| line.is_none())) {
            *text += format!("{indent}{comment}").trim_end();
            text.push('\n');
        }
        match (line, beside) {
            (Some(line), Some(comment)) => *text += &format!("{line} {comment}\n"),
            (Some(line), None) => *text += &format!("{line}\n"),
            (None, _) => {}
        }
    }
}

/// Where each key and row is, in order.
fn anchors_in(text: &str) -> Vec<(Range<usize>, Anchor)> {
    let mut anchors = Vec::new();
    let table = DeTable::parse(text).map(|table| table.into_inner()).unwrap_or_default();
    for (key, value) in &table {
        let name = Anchor::Key(key.get_ref().to_string());
        let (DeValue::Array(rows), "waypoints") = (value.get_ref(), key.get_ref().as_ref()) else {
            anchors.push((key.span().start..value_end(value), name));
            continue;
        };
        // Rows that are written as `[[waypoints]]` tables have no list round them.
        if key.span().end <= value.span().start {
            anchors.push((key.span(), name));
            anchors.push((value.span().end - 1..value.span().end, Anchor::ListEnd));
        }
        for row in rows {
            let id = row.get_ref().get("id").and_then(|id| id.get_ref().as_integer());
            if let Some(id) = id.and_then(|id| u32::from_str_radix(id.as_str(), id.radix()).ok()) {
                anchors.push((row.span().start..value_end(row), Anchor::Row(WaypointId(id))));
            }
        }
    }
    anchors.sort_by_key(|(span, _)| span.start);
    anchors
}

/// The span of a table with a heading covers only the heading.
fn value_end(value: &toml::Spanned<DeValue>) -> usize {
    let fields = value.get_ref().as_table().into_iter().flat_map(|table| table.values());
    fields.map(|field| field.span().end).fold(value.span().end, usize::max)
}
