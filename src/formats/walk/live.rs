//! A walk on a game's own output, where any line may be one of the game's log lines.
//!
//! A header or a row of numbers starts a candidate layout. One row confirms a header; a layout with no header takes several.

use std::collections::BTreeMap;

use super::clock::Clock;
use super::entry::{WalkEntry, parse_command};
use super::fields::{self, is_number};
use super::heading::is_known;
use super::layout::Layout;
use super::sample::SampleParser;
use crate::formats::error::ParseError;
use crate::formats::text::excerpt;
use crate::geometry::MAX_COORDINATE;

/// A log line may be all numbers, so a layout with no header is believed only after this many rows.
const MIN_ROWS: usize = 3;

/// Entries, each with the number of its line.
type Entries = Vec<(usize, WalkEntry)>;

struct NumberedLine {
    number: usize,
    text: String,
}

/// A layout that the walk may turn out to have.
struct CandidateLayout {
    layout: Layout,
    header: Option<NumberedLine>,
    /// The lines that fit the layout, since the last sample.
    rows: Vec<NumberedLine>,
}

#[derive(Default)]
pub struct LiveReader {
    parser: SampleParser,
    layout: Option<Layout>,
    line_count: usize,
    sample_count: usize,
    /// At most one candidate for each number of columns.
    candidates: BTreeMap<usize, CandidateLayout>,
    /// Commands that came after the first rows, and wait with them.
    commands: Entries,
    log_line_count: usize,
    first_log_line: Option<NumberedLine>,
}

impl LiveReader {
    /// Takes the next line. Gives the entries that are now certain.
    pub fn read(&mut self, text: &str) -> Result<Entries, ParseError> {
        self.line_count += 1;
        let line = NumberedLine { number: self.line_count, text: fields::clean(text) };
        let values = fields::values(&line.text);
        if values.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(entry) = parse_command(&values) {
            self.commands.push((line.number, entry));
            // A walker who marks a spot is walking, and should not have to wait.
            let can_flush = self.layout.is_some() || entry == WalkEntry::Mark;
            return if can_flush { self.flush() } else { Ok(Vec::new()) };
        }
        let is_under_header = |candidate: &&mut CandidateLayout| {
            candidate.header.is_some() && fits(&candidate.layout, &Clock::default(), &line.text)
        };
        if let Some(candidate) = self.candidates.values_mut().find(is_under_header) {
            let width = candidate.layout.width();
            candidate.rows.push(line);
            return self.adopt(width);
        }
        if self.layout.as_ref().is_some_and(|layout| fits(layout, &self.parser.clock, &line.text)) {
            self.drop_candidates();
            return self.parse_rows(&[line]);
        }
        if let Some(layout) = self.layout_of_bare_row(&line.text, &values) {
            return self.offer_row(layout, line);
        }
        match Layout::from_header(&line.text) {
            Ok(Some(layout)) if self.may_be_header(&layout) => self.offer_header(layout, line),
            // Under `time x y`, rows would pass for `x y z`.
            Err(error)
                if self.layout.is_none()
                    && values.len() == 3
                    && values.iter().all(|value| is_known(value)) =>
            {
                return Err(ParseError::at_line(line.number, error));
            }
            _ => self.skip_log_line(line),
        }
        Ok(Vec::new())
    }

    /// Gives the entries that still wait at the end of the stream.
    pub fn finish(&mut self) -> Result<Entries, ParseError> {
        let entries = self.flush();
        self.drop_candidates();
        entries
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<ParseError> {
        std::mem::take(&mut self.parser.warnings)
    }

    /// Says how many lines were passed over, if any were.
    pub fn log_summary(&self) -> Option<String> {
        let NumberedLine { number, text } = self.first_log_line.as_ref()?;
        let text = excerpt(text.trim());
        Some(match self.log_line_count {
            1 => format!("passed over 1 log line, line {number}: `{text}`"),
            count => format!("passed over {count} log lines; the first is line {number}: `{text}`"),
        })
    }

    /// The default layout for a line of plain numbers, unless a header has said what the samples look like.
    fn layout_of_bare_row(&self, line: &str, values: &[String]) -> Option<Layout> {
        let has_header = !self.parser.headings.is_empty();
        // A row with an empty value under its header must not pass for a narrower one.
        let has_gap =
            self.candidates.values().any(|candidate| candidate.layout.values(line).len() > values.len());
        if has_header || has_gap || !values.iter().all(|value| is_number(value)) {
            return None;
        }
        Layout::without_header(values.len()).filter(|layout| fits(layout, &Clock::default(), line))
    }

    /// Holds a row that has no header, until such rows are enough and outnumber the samples so far.
    fn offer_row(&mut self, layout: Layout, line: NumberedLine) -> Result<Entries, ParseError> {
        let width = layout.width();
        let candidate = self.candidates.entry(width).or_insert(CandidateLayout {
            layout,
            header: None,
            rows: Vec::new(),
        });
        candidate.rows.push(line);
        if candidate.rows.len() < MIN_ROWS.max(self.sample_count + 1) {
            return Ok(Vec::new());
        }
        self.adopt(width)
    }

    /// Once samples have come, only a header that has the time, or nothing but the axes, may change their layout.
    fn may_be_header(&self, layout: &Layout) -> bool {
        let is_plain = layout.time.is_some() || layout.unused().next().is_none();
        let is_repeat = self.layout.as_ref().is_some_and(|old| old.headings == layout.headings);
        is_repeat || (!layout.is_prose() && (is_plain || self.layout.is_none()))
    }

    /// Of two headers with as many columns, keeps the header that explains more columns.
    fn offer_header(&mut self, layout: Layout, line: NumberedLine) {
        if let Some(old) = self.candidates.get(&layout.width())
            && old.header.is_some()
            && old.layout.unused().count() < layout.unused().count()
        {
            return self.skip_log_line(line);
        }
        let candidate = CandidateLayout { layout, header: Some(line), rows: Vec::new() };
        if let Some(old) = self.candidates.insert(candidate.layout.width(), candidate) {
            self.reject(old);
        }
    }

    /// Gives all the waiting entries. If there is no layout yet, adopts the candidate with the most rows, or else the latest.
    fn flush(&mut self) -> Result<Entries, ParseError> {
        let with_rows = self.candidates.values().filter(|candidate| !candidate.rows.is_empty());
        match with_rows.max_by_key(|candidate| (candidate.rows.len(), candidate.rows[0].number)) {
            Some(best) if self.layout.is_none() => self.adopt(best.layout.width()),
            _ => Ok(std::mem::take(&mut self.commands)),
        }
    }

    /// Makes the candidate of this width the layout, and gives its rows with the commands among them.
    fn adopt(&mut self, width: usize) -> Result<Entries, ParseError> {
        let mut entries = std::mem::take(&mut self.commands);
        let Some(CandidateLayout { layout, header, rows }) = self.candidates.remove(&width) else {
            return Ok(entries);
        };
        self.drop_candidates();
        if let Some(header) = header {
            self.parser.accept_header(header.number, &layout)?;
        }
        self.layout = Some(layout);
        entries.extend(self.parse_rows(&rows)?);
        entries.sort_by_key(|&(line, _)| line);
        Ok(entries)
    }

    fn parse_rows(&mut self, rows: &[NumberedLine]) -> Result<Entries, ParseError> {
        let Some(layout) = &self.layout else { return Ok(Vec::new()) };
        self.sample_count += rows.len();
        rows.iter().map(|row| Ok((row.number, self.parser.parse(row.number, &row.text, layout)?))).collect()
    }

    fn drop_candidates(&mut self) {
        for candidate in std::mem::take(&mut self.candidates).into_values() {
            self.reject(candidate);
        }
    }

    fn reject(&mut self, candidate: CandidateLayout) {
        for line in candidate.header.into_iter().chain(candidate.rows) {
            self.skip_log_line(line);
        }
    }

    fn skip_log_line(&mut self, line: NumberedLine) {
        self.log_line_count += 1;
        if self.first_log_line.as_ref().is_none_or(|first| line.number < first.number) {
            self.first_log_line = Some(line);
        }
    }
}

/// Whether a line is meant as a sample. A line with a `nan` for an axis is, and is then refused.
fn fits(layout: &Layout, clock: &Clock, line: &str) -> bool {
    let values = layout.values(line);
    let is_coordinate = |value: &str| {
        value.parse::<f64>().is_ok_and(|value| !value.is_finite() || value.abs() <= MAX_COORDINATE)
    };
    values.len() == layout.width()
        && layout.axes.iter().all(|&column| is_coordinate(&values[column]))
        && layout.time.is_none_or(|(column, format)| clock.parse(&values[column], format).is_ok())
}
