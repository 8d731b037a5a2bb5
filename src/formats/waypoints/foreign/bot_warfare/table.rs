//! The file's count, columns and rows, as the game writes them or as a spreadsheet saves them.

use super::PROPS;
use crate::formats::text::{separated, without_empty_end};
use crate::formats::waypoints::foreign::triple;

/// A title or a header is looked for only so far down, when the format is in question.
const MOST_LINES_ABOVE: usize = 20;

/// Which field holds what.
pub struct Columns {
    /// One for all three axes, or one for each.
    pub pos: Vec<usize>,
    pub links: usize,
    pub props: Vec<(usize, String)>,
}

impl Columns {
    fn usual() -> Self {
        Self { pos: vec![0], links: 1, props: (2..).zip(PROPS.map(String::from)).collect() }
    }

    fn of_header(fields: &[String]) -> Option<Self> {
        let names: Vec<_> = fields
            .iter()
            .map(|field| field.split('(').next().unwrap_or_default().trim().to_lowercase())
            .collect();
        let find = |wanted: &[&str]| names.iter().position(|name| wanted.contains(&name.as_str()));
        let whole = find(&["origin", "position", "pos", "x y z", "xyz"]).map(|only| vec![only]);
        let pos: Vec<_> =
            whole.or_else(|| ["x", "y", "z"].into_iter().map(|axis| find(&[axis])).collect())?;
        let links = find(&["links", "children", "neighbours", "neighbors"])?;
        // The last fields have no names.
        let unnamed =
            std::iter::repeat_n(String::new(), (pos.len() + 1 + PROPS.len()).saturating_sub(names.len()));
        let others = names
            .iter()
            .cloned()
            .chain(unnamed)
            .enumerate()
            .filter(|(index, _)| *index != links && !pos.contains(index));
        let props = others.map(|(index, name)| match name.as_str() {
            "type" => (index, "type".into()),
            "angles" | "pitch yaw roll" => (index, "angles".into()),
            "" => (index, format!("csv.{}", index + 1)),
            other => (index, other.into()),
        });
        Some(Self { props: props.collect(), pos, links })
    }
}

pub struct Row {
    pub line: usize,
    pub fields: Vec<String>,
}

impl Row {
    /// Empty past the row's end.
    pub fn field(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", String::as_str)
    }

    fn starts_like_number(&self) -> bool {
        self.field(0).starts_with(|first: char| first.is_ascii_digit() || "+-.\u{2212}".contains(first))
    }

    fn is_count(&self) -> bool {
        self.fields.len() == 1 && self.field(0).parse::<u64>().is_ok()
    }
}

pub struct Table {
    /// The row that has the number of waypoints.
    pub count: Option<Row>,
    pub columns: Columns,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn parse(text: &str) -> Self {
        let mut count: Option<Row> = None;
        let mut header = None;
        let mut rows = rows_of(text).peekable();
        while let Some(row) = rows.peek() {
            let is_position = triple(row.field(0)).is_ok();
            let is_alone = row.fields.len() == 1;
            // The game takes any number at the start of line 1 as the count.
            let is_odd_count = row.line == 1 && row.starts_like_number() && is_alone && !is_position;
            let is_title = header.is_none()
                && if is_alone { !is_position } else { count.is_none() && !row.starts_like_number() };
            if row.is_count() || is_odd_count {
                count = rows.next();
            } else if let Some(columns) = Columns::of_header(&row.fields) {
                // The game reads no file with a header, so an odd count above one is a title.
                count = count.filter(Row::is_count);
                header = Some(columns);
                rows.next();
            } else if is_title {
                rows.next();
            } else {
                break;
            }
        }
        Self { count, columns: header.unwrap_or_else(Columns::usual), rows: rows.collect() }
    }
}

/// Whether a text starts with a header or a waypoint's row, below any titles and the count.
pub fn is_one(text: &str) -> bool {
    let mut has_count = false;
    for row in rows_of(text).take(MOST_LINES_ABOVE) {
        if Columns::of_header(&row.fields).is_some() {
            return true;
        } else if triple(row.field(0)).is_ok() {
            return row.fields.len() >= if has_count { 2 } else { 3 };
        }
        has_count |= row.is_count();
    }
    false
}

fn rows_of(text: &str) -> impl Iterator<Item = Row> {
    (1..)
        .zip(text.lines())
        .filter(|(_, text)| !text.starts_with('#'))
        .map(|(line, text)| Row { line, fields: fields_of(text) })
        .filter(|row| !row.fields.is_empty())
}

/// Commas part a row as the game writes it. Any other line is parted by its tabs or semicolons, if it has some.
fn fields_of(line: &str) -> Vec<String> {
    let by_commas = separated(line, ',');
    let is_games = match &by_commas[..] {
        [pos, links, kind, ..] if triple(pos).is_ok() => {
            let is_parted = pos.contains('\t') || links.contains(['\t', ';']);
            !is_parted || kind.starts_with(char::is_alphabetic)
        }
        _ => false,
    };
    let other = ['\t', ';'].into_iter().find(|&separator| !is_games && line.trim_end().contains(separator));
    without_empty_end(other.map_or(by_commas, |separator| separated(line, separator)))
}
