//! A walk on a game's own output, where any line may be one of the game's log lines.

use std::collections::BTreeMap;

use super::clock::Clock;
use super::fields::{self, is_number};
use super::heading::is_known;
use super::layout::Layout;
use super::{Entry, Sampler, command};
use crate::formats::flaw::Flaw;
use crate::formats::text::excerpt;
use crate::geometry::COORDINATE_LIMIT;

/// A log line may be all numbers, so a layout with no header is believed only after so many lines of it.
const ENOUGH_ROWS: usize = 3;

struct Line {
    number: usize,
    text: String,
}

/// A layout that the walk may turn out to have.
struct Candidate {
    layout: Layout,
    header: Option<Line>,
    /// The lines that fit it, since the last sample.
    rows: Vec<Line>,
}

#[derive(Default)]
pub struct LiveReader {
    sampler: Sampler,
    layout: Option<Layout>,
    lines: usize,
    samples: usize,
    /// At most one for each number of columns.
    candidates: BTreeMap<usize, Candidate>,
    /// Commands that came behind the first rows, and wait with them.
    commands: Vec<(usize, Entry)>,
    log_lines: usize,
    first_log_line: Option<Line>,
}

impl LiveReader {
    /// Takes the next line. Gives the entries that are now certain, each with its line's number.
    pub fn read(&mut self, text: &str) -> Result<Vec<(usize, Entry)>, Flaw> {
        self.lines += 1;
        let line = Line { number: self.lines, text: fields::clean(text) };
        let values = fields::values(&line.text);
        if values.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(entry) = command(&values) {
            self.commands.push((line.number, entry));
            // A walker who marks a spot is walking, and should not have to wait.
            return if self.layout.is_some() || entry == Entry::Mark {
                self.settle()
            } else {
                Ok(Vec::new())
            };
        }
        let is_under_header = |candidate: &&mut Candidate| {
            candidate.header.is_some() && fits(&candidate.layout, &Clock::default(), &line.text)
        };
        if let Some(candidate) = self.candidates.values_mut().find(is_under_header) {
            let width = candidate.layout.width();
            candidate.rows.push(line);
            return self.adopt(Some(width));
        }
        if self.layout.as_ref().is_some_and(|layout| fits(layout, &self.sampler.clock, &line.text)) {
            self.drop_candidates();
            return self.sample_all(&[line]);
        }
        if let Some(layout) = self.layout_of_bare_row(&line.text, &values) {
            return self.offer_row(layout, line);
        }
        match Layout::of_header(&line.text) {
            Ok(Some(layout)) if self.may_be_header(&layout) => self.offer_header(layout, line),
            // Under `time x y`, rows would pass for `x y z`.
            Err(cause)
                if self.layout.is_none()
                    && values.len() == 3
                    && values.iter().all(|value| is_known(value)) =>
            {
                return Err(Flaw::at_line(line.number, cause));
            }
            _ => self.pass_over(line),
        }
        Ok(Vec::new())
    }

    /// Gives the entries that still wait at the end of the stream.
    pub fn finish(&mut self) -> Result<Vec<(usize, Entry)>, Flaw> {
        let entries = self.settle();
        self.drop_candidates();
        entries
    }

    /// Those that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<Flaw> {
        std::mem::take(&mut self.sampler.warnings)
    }

    /// Says how many lines were passed over, if any were.
    pub fn log_summary(&self) -> Option<String> {
        let Line { number, text } = self.first_log_line.as_ref()?;
        let text = excerpt(text.trim());
        Some(match self.log_lines {
            1 => format!("passed over 1 log line, line {number}: `{text}`"),
            count => format!("passed over {count} log lines; the first is line {number}: `{text}`"),
        })
    }

    /// The usual layout of a line of plain numbers, unless a header has said what the samples look like.
    fn layout_of_bare_row(&self, line: &str, values: &[String]) -> Option<Layout> {
        let has_header = !self.sampler.headings.is_empty();
        // A row with an empty value under its header must not pass for a narrower one.
        let has_gap =
            self.candidates.values().any(|candidate| candidate.layout.values(line).len() > values.len());
        if has_header || has_gap || !values.iter().all(|value| is_number(value)) {
            return None;
        }
        Layout::usual(values.len()).filter(|layout| fits(layout, &Clock::default(), line))
    }

    /// Holds a row that has no header, until such rows are enough and outnumber the samples so far.
    fn offer_row(&mut self, layout: Layout, line: Line) -> Result<Vec<(usize, Entry)>, Flaw> {
        let width = layout.width();
        let candidate =
            self.candidates.entry(width).or_insert(Candidate { layout, header: None, rows: Vec::new() });
        candidate.rows.push(line);
        if candidate.rows.len() < ENOUGH_ROWS.max(self.samples + 1) {
            return Ok(Vec::new());
        }
        self.adopt(Some(width))
    }

    /// Once samples have come, only a header that has the time, or nothing but the axes, may change their layout.
    fn may_be_header(&self, layout: &Layout) -> bool {
        let is_plain = layout.time.is_some() || layout.unused().next().is_none();
        let is_repeat = self.layout.as_ref().is_some_and(|old| old.headings == layout.headings);
        is_repeat || (!layout.is_prose() && (is_plain || self.layout.is_none()))
    }

    /// Of two headers with as many columns, the one that explains more of them stays.
    fn offer_header(&mut self, layout: Layout, line: Line) {
        let old = self.candidates.get(&layout.width());
        if old
            .is_some_and(|old| old.header.is_some() && old.layout.unused().count() < layout.unused().count())
        {
            return self.pass_over(line);
        }
        let candidate = Candidate { layout, header: Some(line), rows: Vec::new() };
        if let Some(old) = self.candidates.insert(candidate.layout.width(), candidate) {
            self.reject(old);
        }
    }

    /// Gives all that waits. If there is no layout yet, it is the one with the most rows, or else the latest.
    fn settle(&mut self) -> Result<Vec<(usize, Entry)>, Flaw> {
        let with_rows = self.candidates.values().filter(|candidate| !candidate.rows.is_empty());
        let best = with_rows.max_by_key(|candidate| (candidate.rows.len(), candidate.rows[0].number));
        self.adopt(best.filter(|_| self.layout.is_none()).map(|candidate| candidate.layout.width()))
    }

    /// Makes the candidate of this width the layout, and gives its rows with the commands among them.
    fn adopt(&mut self, width: Option<usize>) -> Result<Vec<(usize, Entry)>, Flaw> {
        let mut entries = std::mem::take(&mut self.commands);
        if let Some(Candidate { layout, header, rows }) =
            width.and_then(|width| self.candidates.remove(&width))
        {
            self.drop_candidates();
            if let Some(header) = header {
                self.sampler.accept_header(header.number, &layout)?;
            }
            self.layout = Some(layout);
            entries.extend(self.sample_all(&rows)?);
            entries.sort_by_key(|&(line, _)| line);
        }
        Ok(entries)
    }

    fn sample_all(&mut self, rows: &[Line]) -> Result<Vec<(usize, Entry)>, Flaw> {
        let Some(layout) = &self.layout else { return Ok(Vec::new()) };
        self.samples += rows.len();
        rows.iter().map(|row| Ok((row.number, self.sampler.sample(row.number, &row.text, layout)?))).collect()
    }

    fn drop_candidates(&mut self) {
        for candidate in std::mem::take(&mut self.candidates).into_values() {
            self.reject(candidate);
        }
    }

    fn reject(&mut self, candidate: Candidate) {
        for line in candidate.header.into_iter().chain(candidate.rows) {
            self.pass_over(line);
        }
    }

    fn pass_over(&mut self, line: Line) {
        self.log_lines += 1;
        if self.first_log_line.as_ref().is_none_or(|first| line.number < first.number) {
            self.first_log_line = Some(line);
        }
    }
}

/// Whether a line is meant as a sample. One with a `nan` for an axis is, and is then refused.
fn fits(layout: &Layout, clock: &Clock, line: &str) -> bool {
    let values = layout.values(line);
    let is_coordinate = |value: &str| {
        value.parse::<f64>().is_ok_and(|value| !value.is_finite() || value.abs() <= COORDINATE_LIMIT)
    };
    values.len() == layout.width()
        && layout.axes.iter().all(|&column| is_coordinate(&values[column]))
        && layout.time.is_none_or(|(column, timing)| clock.parse(&values[column], timing).is_ok())
}
