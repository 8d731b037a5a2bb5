//! Splitting a walk's line into its fields.

use crate::formats::text::{separated, without_empty_end};

/// In order of precedence: beside any of the others, a comma is a decimal point.
const SEPARATORS: [char; 4] = [';', '\t', '|', ','];

/// A line without its comment, and with a plain minus sign.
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

/// A line's values, with no header to go by.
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
    without_empty_end(fields.iter().map(|field| field.trim().replace(',', ".")).collect())
}

/// A line's `count` values, if the header's separator parts it into so many. They may be empty, or hold spaces.
pub fn values_under_header(line: &str, separator: char, count: usize) -> Option<Vec<String>> {
    let fields = separated(line, separator);
    let fits = fields.get(count..)?.iter().all(String::is_empty);
    fits.then(|| fields[..count].iter().map(|field| field.replace(',', ".")).collect())
}

/// The ways to part a header, the likeliest first: each has its separator, or `None` for spaces.
pub fn headings(line: &str) -> Vec<(Option<char>, Vec<String>)> {
    let separator = separator_in(line);
    let mut ways = Vec::new();
    if let Some(separator) = separator {
        ways.push((Some(separator), without_empty_end(separated(line, separator))));
    }
    if matches!(separator, None | Some('\t')) {
        ways.push((None, spaced_headings(line)));
    }
    ways
}

/// Spaces within quotes or brackets part nothing, and a unit in brackets belongs to the heading before it.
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
