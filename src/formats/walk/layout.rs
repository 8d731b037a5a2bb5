//! Which of a walk's columns holds what.

use super::clock::DEFAULT_INTERVAL;
use super::fields::{self, HeaderSplit, is_number};
use super::heading::{Meaning, TimeFormat, meaning};
use crate::formats::text::excerpt;

#[derive(Debug, thiserror::Error)]
pub enum HeaderError {
    #[error("the header must name all of x, y and z")]
    MissingAxis,
    #[error(
        "the column {column} counts frames or ticks, at a rate that is not given; \
         put the rate in its heading, as in `frame (60 Hz)`, or add a `time` column"
    )]
    UnknownRate { column: String },
}

pub struct Layout {
    /// A heading for each column. A walk with no header has the default headings.
    pub headings: Vec<String>,
    /// The header's separator. `None` for spaces.
    pub separator: Option<char>,
    /// The columns of x, y and z.
    pub axes: [usize; 3],
    pub time: Option<(usize, TimeFormat)>,
    /// A column of frames or ticks.
    counter: Option<usize>,
    /// Whether the axes' headings have words that are not known, as `hero_x` does.
    has_guessed_axes: bool,
}

impl Layout {
    /// The default layout for lines of `width` values.
    pub fn without_header(width: usize) -> Option<Self> {
        let headings = match width {
            3 => "x y z",
            4 => "time x y z",
            _ => return None,
        };
        Self::from_header(headings).ok()?
    }

    /// `None` for a line that is no header.
    pub fn from_header(line: &str) -> Result<Option<Self>, HeaderError> {
        let mut lacks_an_axis = false;
        for HeaderSplit { separator, headings } in fields::header_splits(line) {
            let meanings: Vec<_> = headings.iter().map(|heading| meaning(heading)).collect();
            let plain = find_axes("", &headings, &meanings);
            let mut qualified = meanings.iter().filter_map(|meaning| match meaning {
                Meaning::Axis { qualifier, .. } => all_axes(find_axes(qualifier, &headings, &meanings)),
                _ => None,
            });
            if let Some(axes) = all_axes(plain).or_else(|| qualified.next()) {
                return Ok(Some(Self {
                    time: best_time(&meanings),
                    counter: meanings.iter().position(|meaning| matches!(meaning, Meaning::Counter)),
                    has_guessed_axes: all_axes(plain).is_none(),
                    headings,
                    separator,
                    axes,
                }));
            }
            lacks_an_axis |= plain.iter().flatten().count() == 2;
        }
        if lacks_an_axis { Err(HeaderError::MissingAxis) } else { Ok(None) }
    }

    pub fn width(&self) -> usize {
        self.headings.len()
    }

    /// A line's values. There may be more or fewer than there are columns.
    pub fn values(&self, line: &str) -> Vec<String> {
        let exact =
            self.separator.and_then(|separator| fields::values_under_header(line, separator, self.width()));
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
        let has_lowercase_axes = self.headings[self.axes[0]] == "x";
        self.unused().map(|column| &self.headings[column]).any(|word| {
            let opens_sentence =
                is_spaced_and_untimed && has_lowercase_axes && word.starts_with(char::is_uppercase);
            let is_punctuated = word.starts_with(['[', '<']) || word.ends_with([':', '.', '!']);
            is_number(word) || is_punctuated || opens_sentence
        })
    }

    /// Refuses a walk whose only clock runs at an unknown rate.
    pub fn check_time(&self) -> Result<(), HeaderError> {
        match self.counter {
            Some(column) if self.time.is_none() => {
                Err(HeaderError::UnknownRate { column: self.name(column) })
            }
            _ => Ok(()),
        }
    }

    /// Names each column that is not used, or whose meaning is a guess.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.has_guessed_axes {
            warnings.push(format!("{} are taken as the position", self.names(self.axes)));
        }
        if let Some((column, format)) = self.time
            && format.is_guess
        {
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
                ", and samples are taken to be {DEFAULT_INTERVAL} s apart; \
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
        columns.into_iter().map(|column| self.name(column)).collect::<Vec<_>>().join(", ")
    }
}

/// The column for each axis whose heading has the `wanted` qualifier. A bare `x` comes before `pos_x`.
fn find_axes(wanted: &str, headings: &[String], meanings: &[Meaning]) -> [Option<usize>; 3] {
    let is_bare =
        |column: usize| headings[column].split(['(', '[']).next().is_some_and(|name| name.trim().len() == 1);
    [0, 1, 2].map(|index| {
        let columns = (0..meanings.len()).filter(
            |&column| matches!(&meanings[column], Meaning::Axis { axis, qualifier } if *axis == index && qualifier == wanted),
        );
        columns.min_by_key(|&column| !is_bare(column))
    })
}

fn all_axes([x, y, z]: [Option<usize>; 3]) -> Option<[usize; 3]> {
    Some([x?, y?, z?])
}

/// The time column whose heading leaves the least doubt; the first, if several tie.
fn best_time(meanings: &[Meaning]) -> Option<(usize, TimeFormat)> {
    let times = meanings.iter().enumerate().filter_map(|(column, meaning)| match meaning {
        Meaning::Time(format) => Some((column, *format)),
        _ => None,
    });
    times.min_by_key(|(_, format)| (!format.is_bare, format.is_guess, format.is_interval))
}
