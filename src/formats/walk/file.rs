//! A walk in a file, where a line that cannot be read is an error.

use super::entry::{WalkEntry, parse_command};
use super::fields::{self, is_number};
use super::layout::Layout;
use super::sample::SampleParser;
use crate::formats::error::ParseError;
use crate::formats::text::excerpt;

#[derive(Default)]
pub struct WalkReader {
    parser: SampleParser,
    layout: Option<Layout>,
    has_samples: bool,
    /// The last line of words above the samples, with its number.
    title: Option<(usize, String)>,
    /// The number of the line that was read last.
    pub line: usize,
}

impl WalkReader {
    /// Takes the next line. A blank line, a comment, a title or a header gives no entry.
    pub fn read(&mut self, text: &str) -> Result<Option<WalkEntry>, ParseError> {
        self.line += 1;
        let text = fields::clean(text);
        let values = fields::values(&text);
        if values.is_empty() {
            return Ok(None);
        }
        if let Some(entry) = parse_command(&values) {
            return Ok(Some(entry));
        }
        let number_count = values.iter().filter(|value| is_number(value)).count();
        if number_count < 3
            && let Some(layout) =
                Layout::from_header(&text).map_err(|error| ParseError::at_line(self.line, error))?
        {
            self.parser.accept_header(self.line, &layout)?;
            self.layout = Some(layout);
            return Ok(None);
        }
        let starts_like_number =
            values[0].starts_with(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter));
        if !self.has_samples && !starts_like_number && number_count < 2 {
            self.title = Some((self.line, text));
            return Ok(None);
        }
        self.has_samples = true;
        let layout = match self.layout.take() {
            Some(layout) => layout,
            None => self.layout_without_header(&text, values.len())?,
        };
        self.parser.parse(self.line, &text, self.layout.insert(layout)).map(Some)
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<ParseError> {
        std::mem::take(&mut self.parser.warnings)
    }

    /// The default layout for the first sample. Warns if the title above it may have been meant as a header.
    fn layout_without_header(&mut self, text: &str, width: usize) -> Result<Layout, ParseError> {
        let Some(layout) = Layout::without_header(width) else {
            let found = excerpt(text.trim());
            let hint = "Any other columns need a header that names x, y and z";
            let cause = format!("expected `time x y z` or `x y z`, found `{found}`. {hint}");
            return Err(ParseError::at_line(self.line, cause));
        };
        if let Some((line, title)) = &self.title
            && let Some(header) =
                fields::header_splits(title).iter().find(|header| header.headings.len() == width)
        {
            let names: Vec<_> =
                header.headings.iter().map(|heading| format!("`{}`", excerpt(heading))).collect();
            let cause = format!(
                "if {} are headings, they do not name x, y and z; the columns are taken as `{}`",
                names.join(", "),
                layout.headings.join(" ")
            );
            self.parser.warnings.push(ParseError::at_line(*line, cause));
        }
        Ok(layout)
    }
}
