//! Splitting a walk's line into its fields.

use crate::formats::text::{split_fields, without_trailing_blanks};

/// In order of precedence: beside any of the others, a comma is a decimal point.
const SEPARATORS: [char; 4] = [';', '\t', '|', ','];

/// A line without its comment, and with a plain minus sign.
/// Where walks were joined end to end, it also loses the byte-order mark or Ctrl-Z that was left between them.
pub fn clean(line: &str) -> String {
    without_comment(line).replace('\u{2212}', "-").replace(['\u{feff}', '\x1a'], "")
}

/// A spreadsheet's error, such as `#DIV/0!` or `#N/A`, is a bad value and not a comment.
fn without_comment(line: &str) -> &str {
    let Some((values, rest)) = line.split_once('#') else { return line };
    let word = rest.split([' ', '\t', ',', ';']).next().unwrap_or_default();
    let is_error = word == "N/A" || (word.ends_with(['!', '?']) && !word.contains(char::is_lowercase));
    if is_error { line } else { values }
}

pub fn is_number(field: &str) -> bool {
    field.parse::<f64>().is_ok()
}

/// Splits a line into values, with no header to give the separator.
pub fn values(line: &str) -> Vec<String> {
    let line = line.replace('"', "");
    let words: Vec<_> = line.split_whitespace().collect();
    let has_comma_as_separator =
        |word: &&str| word.starts_with(',') || word.ends_with(',') || word.matches(',').count() > 1;
    let is_spaced = words.len() >= 3 && !words.iter().any(has_comma_as_separator) && !line.contains('(');
    let fields = match separator_in(&line) {
        None => words,
        Some('\t' | ',') if is_spaced => words,
        Some(separator) => line.trim().split(separator).collect(),
    };
    without_trailing_blanks(fields.iter().map(|field| field.trim().replace(',', ".")).collect())
}

/// A line's values, if the header's separator splits it into `count`. A value may be empty, or hold spaces.
pub fn values_under_header(line: &str, separator: char, count: usize) -> Option<Vec<String>> {
    let fields = split_fields(line, separator);
    let (values, extra) = fields.split_at_checked(count)?;
    if extra.iter().any(|field| !field.is_empty()) {
        return None;
    }
    Some(values.iter().map(|value| value.replace(',', ".")).collect())
}

pub struct HeaderSplit {
    /// `None` for spaces.
    pub separator: Option<char>,
    pub headings: Vec<String>,
}

/// The ways to split a line as a header, the likeliest first.
pub fn header_splits(line: &str) -> Vec<HeaderSplit> {
    let separator = separator_in(line);
    let mut splits = Vec::new();
    if let Some(letter) = separator {
        splits.push(HeaderSplit { separator, headings: without_trailing_blanks(split_fields(line, letter)) });
    }
    if matches!(separator, None | Some('\t')) {
        splits.push(HeaderSplit { separator: None, headings: spaced_headings(line) });
    }
    splits
}

/// Splits at spaces, except within quotes or brackets. A unit in brackets belongs to the heading before it.
fn spaced_headings(line: &str) -> Vec<String> {
    let mut headings: Vec<String> = Vec::new();
    let mut is_open = false;
    for word in line.split_whitespace() {
        match headings.last_mut() {
            Some(last) if is_open || word.starts_with(['(', '[']) => *last = format!("{last} {word}"),
            _ => headings.push(word.into()),
        }
        let last = &headings[headings.len() - 1];
        let in_brackets = last.rfind(['(', '[']) > last.rfind([')', ']']);
        is_open = in_brackets || last.matches('"').count() % 2 == 1;
    }
    headings.iter().map(|heading| heading.replace('"', "")).collect()
}

fn separator_in(line: &str) -> Option<char> {
    SEPARATORS.into_iter().find(|&separator| line.trim().contains(separator))
}
