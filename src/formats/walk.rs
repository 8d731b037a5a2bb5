//! Walks: a sample to a line, read one line at a time so that a live stream works as a file does.

use super::Flaw;
use super::text::{excerpt, number};

/// Seconds between samples that give no time.
const USUAL_INTERVAL: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    /// In the level's own axes. `elapsed` is the time since the last sample; `None` for the
    /// first, and where the clock goes back, as it does where two walks were joined.
    Sample {
        elapsed: Option<f64>,
        pos: [f64; 3],
    },
    Pause,
    Resume,
    Mark,
}

/// A break in the trail sets the clock back, which is how a file says that.
pub fn write(entries: &[Entry]) -> String {
    let mut time = 1.0;
    let lines = entries.iter().map(|entry| match *entry {
        Entry::Sample { elapsed, pos: [x, y, z] } => {
            time = elapsed.map_or(f64::min(time - 1.0, 0.0), |elapsed| time + elapsed);
            format!("{time:.3} {x} {y} {z}\n")
        }
        Entry::Pause => "pause\n".into(),
        Entry::Resume => "resume\n".into(),
        Entry::Mark => "mark\n".into(),
    });
    ["time x y z\n".into()].into_iter().chain(lines).collect()
}

/// Which field holds what.
#[derive(Clone, Copy)]
struct Layout {
    fields: usize,
    time: Option<usize>,
    axes: [usize; 3],
}

#[derive(Default)]
pub struct WalkReader {
    layout: Option<Layout>,
    last_time: Option<f64>,
    /// The number of the line that was read last.
    pub line: usize,
}

impl WalkReader {
    /// Takes the next line. A blank line, a comment, a title or a header gives no entry.
    pub fn read(&mut self, line: &str) -> Result<Option<Entry>, Flaw> {
        self.line += 1;
        self.parse(line).map_err(|cause| Flaw::at_line(self.line, cause))
    }

    fn parse(&mut self, line: &str) -> Result<Option<Entry>, String> {
        let fields = split(without_comment(line));
        let is_number = |field: &String| field.parse::<f64>().is_ok();
        match &fields[..] {
            [] => return Ok(None),
            [word] if word.eq_ignore_ascii_case("pause") => return Ok(Some(Entry::Pause)),
            [word] if word.eq_ignore_ascii_case("resume") => return Ok(Some(Entry::Resume)),
            [word] if word.eq_ignore_ascii_case("mark") => return Ok(Some(Entry::Mark)),
            _ => {}
        }
        if let Some(layout) = header(&fields)? {
            self.layout = Some(layout);
            return Ok(None);
        }
        let starts_with_word =
            !fields[0].starts_with(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter));
        if self.last_time.is_none()
            && starts_with_word
            && fields.iter().filter(|field| is_number(field)).count() < 2
        {
            return Ok(None);
        }
        let layout = match (self.layout, fields.len()) {
            (Some(layout), count) if count == layout.fields => layout,
            (Some(layout), count) => {
                let hint = if count < layout.fields { "; is the walk cut short?" } else { "" };
                return Err(format!(
                    "expected {} values as above, found {count} in `{}`{hint}",
                    layout.fields,
                    excerpt(line.trim())
                ));
            }
            (None, 3) => Layout { fields: 3, time: None, axes: [0, 1, 2] },
            (None, 4) => Layout { fields: 4, time: Some(0), axes: [1, 2, 3] },
            (None, _) => {
                return Err(format!("expected `time x y z` or `x y z`, found `{}`", excerpt(line.trim())));
            }
        };
        self.layout = Some(layout);
        let [x, y, z] = layout.axes.map(|axis| number(&fields[axis]));
        let time = match layout.time {
            Some(field) => clock(&fields[field])?,
            None => self.last_time.unwrap_or(0.0) + USUAL_INTERVAL,
        };
        let elapsed = self.last_time.replace(time).map(|last| time - last).filter(|&elapsed| elapsed >= 0.0);
        Ok(Some(Entry::Sample { elapsed, pos: [x?, y?, z?] }))
    }
}

/// A spreadsheet's error, such as `#DIV/0!` or `#N/A`, is a bad value and not a comment.
fn without_comment(line: &str) -> &str {
    let Some((values, rest)) = line.split_once('#') else { return line };
    let word = rest.split([' ', '\t', ',', ';']).next().unwrap_or_default();
    let is_error = word == "N/A" || (word.ends_with(['!', '?']) && !word.contains(char::is_lowercase));
    if is_error { line } else { values }
}

/// A time may count from any epoch, so it may be larger than a coordinate.
fn clock(word: &str) -> Result<f64, String> {
    word.parse::<f64>().ok().filter(|time| time.is_finite()).map_or_else(|| number(word), Ok)
}

/// A comma separates fields unless something else does; then it is a decimal point.
fn split(line: &str) -> Vec<String> {
    let line = line.replace('\u{2212}', "-").replace(['"', '\u{feff}', '\x1a'], "");
    let words: Vec<_> = line.split_whitespace().collect();
    let spaced = words.len() >= 3
        && !words
            .iter()
            .any(|word| word.starts_with(',') || word.ends_with(',') || word.matches(',').count() > 1);
    let fields: Vec<_> = match [';', '\t', '|'].into_iter().find(|&separator| line.trim().contains(separator))
    {
        Some('\t') | None if spaced && !line.contains('(') => words,
        Some(separator) => line.trim().split(separator).collect(),
        None if line.contains(',') => line.split(',').collect(),
        None => words,
    };
    let mut fields: Vec<_> = fields.iter().map(|field| field.trim().replace(',', ".")).collect();
    while fields.last().is_some_and(String::is_empty) {
        fields.pop();
    }
    fields
}

fn header(fields: &[String]) -> Result<Option<Layout>, String> {
    let names: Vec<_> = fields
        .iter()
        .map(|field| field.split('(').next().unwrap_or_default().trim().to_lowercase())
        .collect();
    let find = |wanted: &[&str]| names.iter().position(|name| wanted.contains(&name.as_str()));
    match [find(&["x"]), find(&["y"]), find(&["z"])] {
        [Some(x), Some(y), Some(z)] => {
            Ok(Some(Layout { fields: fields.len(), time: find(&["time", "t", "seconds"]), axes: [x, y, z] }))
        }
        axes if axes.iter().flatten().count() == 2 => Err("the header must name all of x, y and z".into()),
        _ => Ok(None),
    }
}
