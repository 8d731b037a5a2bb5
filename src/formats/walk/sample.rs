//! Parsing a line as a sample, for both readers.

use super::clock::{Clock, DEFAULT_INTERVAL, UnitDoubt};
use super::entry::WalkEntry;
use super::layout::Layout;
use crate::formats::error::ParseError;
use crate::formats::text::{excerpt, parse_number};

#[derive(Default)]
pub struct SampleParser {
    pub clock: Clock,
    /// The last header's headings, so that a repeated header is not warned of again.
    pub headings: Vec<String>,
    pub warnings: Vec<ParseError>,
}

impl SampleParser {
    pub fn accept_header(&mut self, line: usize, layout: &Layout) -> Result<(), ParseError> {
        layout.check_time().map_err(|error| ParseError::at_line(line, error))?;
        self.clock.reset_format();
        if self.headings != layout.headings {
            self.headings.clone_from(&layout.headings);
            self.warnings.extend(layout.warnings().into_iter().map(|cause| ParseError::at_line(line, cause)));
        }
        Ok(())
    }

    pub fn parse(&mut self, line: usize, text: &str, layout: &Layout) -> Result<WalkEntry, ParseError> {
        let values = layout.values(text);
        let (expected, found) = (layout.width(), values.len());
        if found != expected {
            let text = excerpt(text.trim());
            let hint = if found < expected { "; is the walk cut short?" } else { "" };
            let cause = format!("expected {expected} values as above, found {found} in `{text}`{hint}");
            return Err(ParseError::at_line(line, cause));
        }
        let elapsed = self.elapsed(line, &values, layout)?;
        let [x, y, z] = layout
            .axes
            .map(|column| parse_number(&values[column]).map_err(|error| ParseError::at_line(line, error)));
        Ok(WalkEntry::Sample { elapsed, pos: [x?, y?, z?] })
    }

    /// Advances the clock to a sample's time, and gives the seconds since the last sample.
    fn elapsed(
        &mut self,
        line: usize,
        values: &[String],
        layout: &Layout,
    ) -> Result<Option<f64>, ParseError> {
        let Some((column, format)) = layout.time else { return Ok(self.clock.advance(DEFAULT_INTERVAL)) };
        let reading = self.clock.parse(&values[column], format).map_err(|error| {
            ParseError::at_line(line, format!("{error}, in the column {}", layout.name(column)))
        })?;
        let (elapsed, doubt) = self.clock.update(&reading, format);
        if let Some(doubt) = doubt {
            let fix = "give its unit in a header, as in `time_ms x y z` or `time_s x y z`";
            let error =
                ParseError::at_line(line, format!("the column {} {doubt}; {fix}", layout.name(column)));
            match doubt {
                UnitDoubt::NotSeconds(_) => return Err(error),
                UnitDoubt::Slow(_) => self.warnings.push(error),
            }
        }
        Ok(elapsed)
    }
}
