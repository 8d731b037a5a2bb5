//! Which of a walk's columns holds what.

use super::USUAL_INTERVAL;
use super::fields::{self, is_number};
use super::heading::{Meaning, Timing, meaning};
use crate::formats::text::excerpt;

#[derive(Clone)]
pub struct Layout {
    /// One for each column. Without a header, they are the usual ones.
    pub headings: Vec<String>,
    /// The header's, unless spaces part it.
    pub separator: Option<char>,
    pub axes: [usize; 3],
    pub time: Option<(usize, Timing)>,
    /// A column of frames or ticks.
    counter: Option<usize>,
    /// Whether the axes' headings have words that are not known, as `hero_x` does.
    has_guessed_axes: bool,
}

impl Layout {
    /// For lines of `width` values under no header.
    pub fn usual(width: usize) -> Option<Self> {
        let headings = match width {
            3 => "x y z",
            4 => "time x y z",
            _ => return None,
        };
        Self::of_header(headings).ok()?
    }

    /// `None` for a line that is no header.
    pub fn of_header(line: &str) -> Result<Option<Self>, String> {
        let mut lacks_an_axis = false;
        for (separator, headings) in fields::headings(line) {
            let meanings: Vec<_> = headings.iter().map(|heading| meaning(heading)).collect();
            let plain = axes_of("", &headings, &meanings);
            let mut others = meanings.iter().filter_map(|meaning| match meaning {
                Meaning::Axis { owner, .. } => complete(axes_of(owner, &headings, &meanings)),
                _ => None,
            });
            if let Some(axes) = complete(plain).or_else(|| others.next()) {
                return Ok(Some(Self {
                    time: best_time(&meanings),
                    counter: meanings.iter().position(|meaning| matches!(meaning, Meaning::Counter)),
                    has_guessed_axes: complete(plain).is_none(),
                    headings,
                    separator,
                    axes,
                }));
            }
            lacks_an_axis |= plain.iter().flatten().count() == 2;
        }
        if lacks_an_axis { Err("the header must name all of x, y and z".into()) } else { Ok(None) }
    }

    pub fn width(&self) -> usize {
        self.headings.len()
    }

    /// A line's values. There may be more or fewer than there are columns.
    pub fn values(&self, line: &str) -> Vec<String> {
        let exact = self.separator.and_then(|mark| fields::values_under_header(line, mark, self.width()));
        exact.unwrap_or_else(|| fields::values(line))
    }

    /// The columns that are neither an axis nor the time.
    pub fn unused(&self) -> impl Iterator<Item = usize> {
        let time = self.time.map(|(column, _)| column);
        (0..self.width()).filter(move |column| !self.axes.contains(column) && Some(*column) != time)
    }

    /// Whether the line is more like a sentence that has `x`, `y` and `z` in it than like a header.
    pub fn is_prose(&self) -> bool {
        let is_spaced_and_untimed = self.separator.is_none() && self.time.is_none() && self.counter.is_none();
        let has_small_axes = self.headings[self.axes[0]] == "x";
        self.unused().map(|column| &self.headings[column]).any(|word| {
            let opens_sentence =
                is_spaced_and_untimed && has_small_axes && word.starts_with(char::is_uppercase);
            let is_punctuated = word.starts_with(['[', '<']) || word.ends_with([':', '.', '!']);
            is_number(word) || is_punctuated || opens_sentence
        })
    }

    /// Refuses a walk whose only clock runs at an unknown rate.
    pub fn check_time(&self) -> Result<(), String> {
        match self.counter {
            Some(column) if self.time.is_none() => Err(format!(
                "the column {} counts frames or ticks, at a rate that is not given; \
                 put the rate in its heading, as in `frame (60 Hz)`, or add a `time` column",
                self.name(column)
            )),
            _ => Ok(()),
        }
    }

    /// Names each column that is not used, or whose meaning is a guess.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.has_guessed_axes {
            warnings.push(format!("{} are taken as the position", self.names(self.axes)));
        }
        if let Some((column, _)) = self.time.filter(|(_, timing)| timing.is_guess) {
            warnings.push(format!(
                "the column {} is taken as the walk's clock; a heading such as `time_s` or `time_ms` leaves no doubt",
                self.name(column)
            ));
        }
        let mut unused = match self.unused().count() {
            0 => return warnings,
            1 => format!("the column {} is not used", self.names(self.unused())),
            _ => format!("the columns {} are not used", self.names(self.unused())),
        };
        if self.time.is_none() {
            unused += &format!(
                ", and samples are taken to be {USUAL_INTERVAL} s apart; \
                 if a column holds the time, head it `time`, or with its unit as in `time_ms`"
            );
        }
        warnings.push(unused);
        warnings
    }

    /// A column as a message calls it.
    pub fn name(&self, column: usize) -> String {
        match self.headings[column].as_str() {
            "" => format!("number {}", column + 1),
            heading => format!("`{}`", excerpt(heading)),
        }
    }

    fn names(&self, columns: impl IntoIterator<Item = usize>) -> String {
        Vec::from_iter(columns.into_iter().map(|column| self.name(column))).join(", ")
    }
}

/// The column for each of an owner's axes. A bare `x` comes before `pos_x`.
fn axes_of(wanted: &str, headings: &[String], meanings: &[Meaning]) -> [Option<usize>; 3] {
    let is_bare =
        |column: usize| headings[column].split(['(', '[']).next().is_some_and(|name| name.trim().len() == 1);
    [0, 1, 2].map(|index| {
        let columns = (0..meanings.len()).filter(
            |&column| matches!(&meanings[column], Meaning::Axis { axis, owner } if *axis == index && owner == wanted),
        );
        columns.min_by_key(|&column| !is_bare(column))
    })
}

fn complete([x, y, z]: [Option<usize>; 3]) -> Option<[usize; 3]> {
    Some([x?, y?, z?])
}

/// The first of the surest time columns.
fn best_time(meanings: &[Meaning]) -> Option<(usize, Timing)> {
    let times = meanings.iter().enumerate().filter_map(|(column, meaning)| match meaning {
        Meaning::Time(timing) => Some((column, *timing)),
        _ => None,
    });
    times.min_by_key(|(_, timing)| (!timing.is_bare, timing.is_guess, timing.is_interval))
}
