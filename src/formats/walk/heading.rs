//! What a column's heading says that the column holds.

use std::ops::RangeInclusive;

const AXES: [&str; 3] = ["x", "y", "z"];
/// Words beside an axis's letter that still mean the walker's position.
const POSITION_WORDS: &str = "p t pos position loc location origin coord coords coordinate translation transform \
    pose world global player feet axis m cm mm metres meters unit units";
const TIME_WORDS: &str = "t ts time times timestamp timestamps stamp elapsed clock epoch unix uptime timer";
/// Words beside a time word that still mean the walk's clock.
const CLOCK_WORDS: &str = "game sim simulation real wall world level server system engine physics play run sample \
    total current cur rel relative abs absolute utc iso date since start startup load from in of get hh mm ss";
/// Columns such as `time_left` and `time_zone` are no clock.
const NO_CLOCK_WORDS: &str = "left remaining limit zone scale";
const INTERVAL_WORDS: &str = "dt delta interval";
const COUNTER_WORDS: &str = "frame frames tick ticks tic tics";
/// Words that may stand beside a counter word.
const COUNTING_WORDS: &str = "number num no nr count counter index idx id";
const RATE_WORDS: &str = "hz fps tps";
const RATES: RangeInclusive<f64> = 1e-3..=1e9;
/// Each unit's names, and how many of it make a second.
const UNITS: [(&str, f64); 6] = [
    ("s sec secs second seconds", 1.0),
    ("ms msec msecs millis millisec millisecs millisecond milliseconds", 1e3),
    ("us \u{b5}s \u{3bc}s usec usecs micros microsec microsecs microsecond microseconds", 1e6),
    ("ns nsec nsecs nanos nanosec nanosecs nanosecond nanoseconds", 1e9),
    ("min mins minute minutes", 1.0 / 60.0),
    ("h hr hrs hour hours", 1.0 / 3600.0),
];
/// Alone, these units more often mean something else, such as a height.
const AMBIGUOUS_UNITS: &str = "h hr min";

pub enum Meaning {
    /// `qualifier` is what the heading adds to the axis's name, such as the `vel` of `vel_x`. Most headings add nothing.
    Axis {
        axis: usize,
        qualifier: String,
    },
    Time(TimeFormat),
    /// Frames or ticks, at a rate that is not given.
    Counter,
    Unknown,
}

/// How a time column is to be read.
#[derive(Clone, Copy, Default)]
pub struct TimeFormat {
    /// How many of the column's unit make a second, if the heading says.
    pub per_second: Option<f64>,
    /// Whether the column holds the time since the sample before, instead of a clock's reading.
    pub is_interval: bool,
    /// Whether the heading has words that are not known, as `lap_time` does.
    pub is_guess: bool,
    /// Whether the heading is just `time`, `t` or `seconds`, which wins over any other time column.
    pub is_bare: bool,
}

pub fn meaning(heading: &str) -> Meaning {
    // What follows an axis in brackets is a unit or a remark, such as `y (up)`.
    let name = heading.split(['(', '[']).next().unwrap_or_default();
    if name.contains(['=', ':']) {
        // Such as `x=1`, which is a value.
        return Meaning::Unknown;
    }
    let is_bare = is_among(&name.trim().to_lowercase(), "time t seconds");
    axis_meaning(&split_words(name)).unwrap_or_else(|| time_meaning(&split_words(heading), is_bare))
}

/// Whether a heading names an axis or the time, with no other words.
pub fn is_known(heading: &str) -> bool {
    match meaning(heading) {
        Meaning::Axis { qualifier, .. } => qualifier.is_empty(),
        Meaning::Time(format) => !format.is_guess,
        Meaning::Counter | Meaning::Unknown => false,
    }
}

fn axis_meaning(words: &[String]) -> Option<Meaning> {
    let mut letters = words.iter().filter_map(|word| AXES.iter().position(|axis| axis == word));
    let (Some(axis), None) = (letters.next(), letters.next()) else { return None };
    let is_qualifier = |word: &&String| *word != AXES[axis] && !is_among(word, POSITION_WORDS);
    Some(Meaning::Axis { axis, qualifier: words.iter().filter(is_qualifier).cloned().collect() })
}

fn time_meaning(words: &[String], is_bare: bool) -> Meaning {
    let has = |list: &str| words.iter().any(|word| is_among(word, list));
    let rate = words.windows(2).find(|pair| is_among(&pair[1], RATE_WORDS));
    let rate = rate.and_then(|pair| pair[0].parse().ok()).filter(|rate| RATES.contains(rate));
    let unit = words.iter().rev().find_map(|word| per_second(word));
    let is_known = |word: &String| is_time_word(word) || (rate.is_some() && word.parse().ok() == rate);
    let format = TimeFormat {
        per_second: rate.or(unit),
        is_interval: has(INTERVAL_WORDS),
        is_guess: !words.iter().all(is_known),
        is_bare,
    };
    let names_time = has(TIME_WORDS);
    if has(NO_CLOCK_WORDS) || (format.is_guess && !names_time) {
        Meaning::Unknown
    } else if has(COUNTER_WORDS) && rate.is_none() {
        let ends_in_time = words.last().is_some_and(|word| is_among(word, TIME_WORDS));
        if unit.is_none() && !ends_in_time {
            Meaning::Counter
        } else {
            // `ticks_msec` is a clock, but `frame_time` may as well be one frame's length.
            Meaning::Time(TimeFormat { is_guess: format.is_guess || has("frame"), ..format })
        }
    } else if names_time || format.is_interval || (format.per_second.is_some() && !has(AMBIGUOUS_UNITS)) {
        Meaning::Time(format)
    } else {
        Meaning::Unknown
    }
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn per_second(word: &str) -> Option<f64> {
    UNITS.iter().find(|(names, _)| is_among(word, names)).map(|&(_, count)| count)
}

fn is_time_word(word: &str) -> bool {
    let lists = [TIME_WORDS, CLOCK_WORDS, INTERVAL_WORDS, COUNTER_WORDS, COUNTING_WORDS, RATE_WORDS];
    lists.iter().any(|list| is_among(word, list)) || per_second(word).is_some()
}

/// A heading's words in lower case, whether it is in snake_case, camelCase or run together.
fn split_words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in heading.chars() {
        let is_in_number = |letter: char| letter.is_ascii_digit() || letter == '.';
        if (last.is_lowercase() && letter.is_uppercase()) || is_in_number(last) != is_in_number(letter) {
            spaced.push(' ');
        }
        let is_kept = letter.is_alphanumeric() || (letter == '.' && last.is_ascii_digit());
        spaced.push(if is_kept { letter } else { ' ' });
        last = letter;
    }
    let lower = spaced.to_lowercase();
    lower.split_whitespace().flat_map(split_compound).map(String::from).collect()
}

/// The two known words that `posx` or `timems` is made of, or else the word itself.
fn split_compound(word: &str) -> Vec<&str> {
    let is_axis = |letter, other| AXES.contains(&letter) && is_among(other, POSITION_WORDS);
    // Short words would be found by chance, as `t` and `h` in `th`.
    let is_time = |first: &str, second: &str| {
        first.len().max(second.len()) >= 3 && is_time_word(first) && is_time_word(second)
    };
    if !is_time_word(word) {
        for (index, _) in word.char_indices() {
            let (first, second) = word.split_at(index);
            if is_axis(first, second) || is_axis(second, first) || is_time(first, second) {
                return vec![first, second];
            }
        }
    }
    vec![word]
}
