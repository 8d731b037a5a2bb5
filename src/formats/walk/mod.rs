//! Walks: a sample to a line. [`WalkReader`] refuses a file's bad line; [`LiveReader`] passes over a game's log lines.

mod clock;
mod fields;
mod heading;
mod layout;
mod live;
#[cfg(test)]
mod tests;

pub use live::LiveReader;

use super::flaw::Flaw;
use super::text::{excerpt, number};
use clock::{Clock, Doubt};
use fields::is_number;
use layout::Layout;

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

#[derive(Default)]
pub struct WalkReader {
    sampler: Sampler,
    layout: Option<Layout>,
    has_samples: bool,
    /// The last line of words above the samples, with its number.
    title: Option<(usize, String)>,
    /// The number of the line that was read last.
    pub line: usize,
}

impl WalkReader {
    /// Takes the next line. A blank line, a comment, a title or a header gives no entry.
    pub fn read(&mut self, line: &str) -> Result<Option<Entry>, Flaw> {
        self.line += 1;
        let line = fields::clean(line);
        let values = fields::values(&line);
        if values.is_empty() {
            return Ok(None);
        }
        if let Some(entry) = command(&values) {
            return Ok(Some(entry));
        }
        let numbers = values.iter().filter(|value| is_number(value)).count();
        if numbers < 3
            && let Some(layout) = Layout::of_header(&line).map_err(|cause| Flaw::at_line(self.line, cause))?
        {
            self.sampler.accept_header(self.line, &layout)?;
            self.layout = Some(layout);
            return Ok(None);
        }
        let starts_like_number =
            values[0].starts_with(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter));
        if !self.has_samples && !starts_like_number && numbers < 2 {
            self.title = Some((self.line, line));
            return Ok(None);
        }
        self.has_samples = true;
        let layout = match self.layout.take() {
            Some(layout) => layout,
            None => self.layout_without_header(&line, values.len())?,
        };
        self.sampler.sample(self.line, &line, self.layout.insert(layout)).map(Some)
    }

    /// Those that have come up since the last call.
    pub fn take_warnings(&mut self) -> Vec<Flaw> {
        std::mem::take(&mut self.sampler.warnings)
    }

    fn layout_without_header(&mut self, line: &str, width: usize) -> Result<Layout, Flaw> {
        let layout = Layout::usual(width).ok_or_else(|| {
            let found = excerpt(line.trim());
            let hint = "Any other columns need a header that names x, y and z";
            Flaw::at_line(self.line, format!("expected `time x y z` or `x y z`, found `{found}`. {hint}"))
        })?;
        if let Some((number, title)) = &self.title
            && let Some((_, headings)) =
                fields::headings(title).into_iter().find(|(_, all)| all.len() == width)
        {
            let names = Vec::from_iter(headings.iter().map(|heading| format!("`{}`", excerpt(heading))));
            let cause = format!(
                "if {} are headings, they do not name x, y and z; the columns are taken as `{}`",
                names.join(", "),
                layout.headings.join(" ")
            );
            self.sampler.warnings.push(Flaw::at_line(*number, cause));
        }
        Ok(layout)
    }
}

fn command(values: &[String]) -> Option<Entry> {
    let [word] = values else { return None };
    match word.to_ascii_lowercase().as_str() {
        "pause" => Some(Entry::Pause),
        "resume" => Some(Entry::Resume),
        "mark" => Some(Entry::Mark),
        _ => None,
    }
}

/// Makes samples of lines, for both readers.
#[derive(Default)]
struct Sampler {
    clock: Clock,
    /// The last header's, so that one that is repeated is not warned of again.
    headings: Vec<String>,
    warnings: Vec<Flaw>,
}

impl Sampler {
    fn accept_header(&mut self, line: usize, layout: &Layout) -> Result<(), Flaw> {
        layout.check_time().map_err(|cause| Flaw::at_line(line, cause))?;
        self.clock.forget_form();
        if self.headings != layout.headings {
            self.headings.clone_from(&layout.headings);
            self.warnings.extend(layout.warnings().into_iter().map(|cause| Flaw::at_line(line, cause)));
        }
        Ok(())
    }

    fn sample(&mut self, line: usize, text: &str, layout: &Layout) -> Result<Entry, Flaw> {
        let flaw = |cause: String| Flaw::at_line(line, cause);
        let values = layout.values(text);
        if values.len() != layout.width() {
            let hint = if values.len() < layout.width() { "; is the walk cut short?" } else { "" };
            return Err(flaw(format!(
                "expected {} values as above, found {} in `{}`{hint}",
                layout.width(),
                values.len(),
                excerpt(text.trim())
            )));
        }
        let elapsed = self.elapsed(line, &values, layout)?;
        let [x, y, z] = layout.axes.map(|column| number(&values[column]).map_err(flaw));
        Ok(Entry::Sample { elapsed, pos: [x?, y?, z?] })
    }

    fn elapsed(&mut self, line: usize, values: &[String], layout: &Layout) -> Result<Option<f64>, Flaw> {
        let Some((column, timing)) = layout.time else { return Ok(self.clock.advance(USUAL_INTERVAL)) };
        let reading = self.clock.parse(&values[column], timing).map_err(|cause| {
            Flaw::at_line(line, format!("{cause}, in the column {}", layout.name(column)))
        })?;
        let (elapsed, doubt) = self.clock.read(&reading, timing);
        let flaw = |interval: f64, verdict: &str| {
            let fix = "give its unit in a header, as in `time_ms x y z` or `time_s x y z`";
            let name = layout.name(column);
            Flaw::at_line(
                line,
                format!("the column {name} goes up by {interval:.0} a sample, {verdict}; {fix}"),
            )
        };
        match doubt {
            Some(Doubt::NotSeconds(interval)) => return Err(flaw(interval, "which is too much for seconds")),
            Some(Doubt::Slow(interval)) => self.warnings.push(flaw(interval, "which is taken as seconds")),
            None => {}
        }
        Ok(elapsed)
    }
}
