//! A time column's values, as seconds between samples.

use std::ops::Range;

use super::heading::TimeFormat;
use crate::formats::text::{excerpt, parse_number};

/// Seconds between samples that give no time.
pub const DEFAULT_INTERVAL: f64 = 0.1;
/// Unix time from 2001 to 2100, in seconds. A value that falls in this range in a smaller unit must be in that unit.
const UNIX_TIME: Range<f64> = 1e9..4.1e9;
/// A column with no unit is checked twice, by the median of its first intervals: after this many, and after [`SECOND_CHECK`].
const FIRST_CHECK: usize = 3;
const SECOND_CHECK: usize = 9;
/// Median intervals, as seconds: one that is warned of, and those that are refused at each check.
/// Milliseconds at 60 samples a second are 16 apart.
const SLOW_INTERVAL: f64 = 4.0;
const FIRST_MAX_INTERVAL: f64 = 45.0;
const SECOND_MAX_INTERVAL: f64 = 10.0;
/// A time may count from any epoch, so it may be larger than a coordinate.
const MAX_TIME: f64 = 1e30;

#[derive(Default)]
pub struct Clock {
    /// The last sample's time, in seconds.
    last: Option<f64>,
    /// Whether the column holds times of day, once a value has shown that. This tells a log line's timestamp from a sample's.
    has_times_of_day: Option<bool>,
    /// The first intervals of a column with no unit, sorted.
    first_intervals: Vec<f64>,
}

/// Why a column with no unit may not hold seconds. Each variant has the median interval.
#[derive(Debug, thiserror::Error)]
pub enum UnitDoubt {
    #[error("goes up by {0:.0} a sample, which is taken as seconds")]
    Slow(f64),
    #[error("goes up by {0:.0} a sample, which is too much for seconds")]
    NotSeconds(f64),
}

/// One value of a time column.
pub struct Reading {
    seconds: f64,
    is_time_of_day: bool,
}

impl Clock {
    /// Call this at a new header, whose time column may have another format.
    pub fn reset_format(&mut self) {
        self.has_times_of_day = None;
    }

    pub fn parse(&self, text: &str, format: TimeFormat) -> Result<Reading, String> {
        match (time_of_day(text), self.has_times_of_day) {
            (Some(seconds), None | Some(true)) => return Ok(Reading { seconds, is_time_of_day: true }),
            (None, Some(true)) => return Err(format!("`{}` is not a time of day as above", excerpt(text))),
            _ => {}
        }
        let value = match text.parse::<f64>() {
            Ok(value) if value.abs() < MAX_TIME => value,
            _ => parse_number(text)?,
        };
        if !format.is_interval
            && format.per_second.is_some_and(|count| self.may_have_thousands(text, value, count))
        {
            return Err(format!(
                "`{text}` seems to have a thousands separator; write the number without one"
            ));
        }
        let unix_unit = || [1e3, 1e6, 1e9].into_iter().find(|count| UNIX_TIME.contains(&(value / count)));
        let per_second = format.per_second.or_else(unix_unit).unwrap_or(1.0);
        Ok(Reading { seconds: value / per_second, is_time_of_day: false })
    }

    /// Adds `interval` to the time, and gives what [`Self::set`] gives.
    pub fn advance(&mut self, interval: f64) -> Option<f64> {
        self.set(self.last.unwrap_or(0.0) + interval)
    }

    /// Takes a time column's value. Gives what [`Self::set`] gives, and any doubt about the column's unit.
    pub fn update(&mut self, reading: &Reading, format: TimeFormat) -> (Option<f64>, Option<UnitDoubt>) {
        self.has_times_of_day = Some(reading.is_time_of_day);
        let elapsed =
            if format.is_interval { self.advance(reading.seconds) } else { self.set(reading.seconds) };
        let is_unit_assumed = format.per_second.is_none() && !reading.is_time_of_day;
        match elapsed {
            Some(interval) if is_unit_assumed && interval > 0.0 => (elapsed, self.check_unit(interval)),
            _ => (elapsed, None),
        }
    }

    /// Whether milliseconds or less went from `900` to `1,000`, which as a decimal would set the clock back.
    fn may_have_thousands(&self, text: &str, value: f64, per_second: f64) -> bool {
        let has_three_decimals = text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3);
        let last = self.last.map_or(0.0, |seconds| seconds * per_second);
        per_second >= 1e3 && has_three_decimals && (1.0..last).contains(&value) && last < 1e3
    }

    /// Sets the time. Gives the seconds since the last sample; `None` for the first, and where the clock goes back.
    fn set(&mut self, time: f64) -> Option<f64> {
        let elapsed = time - self.last.replace(time)?;
        (elapsed >= 0.0).then_some(elapsed)
    }

    fn check_unit(&mut self, interval: f64) -> Option<UnitDoubt> {
        if self.first_intervals.len() == SECOND_CHECK {
            return None;
        }
        self.first_intervals.push(interval);
        self.first_intervals.sort_by(f64::total_cmp);
        let count = self.first_intervals.len();
        let median = self.first_intervals[count / 2];
        match count {
            FIRST_CHECK if median > FIRST_MAX_INTERVAL => Some(UnitDoubt::NotSeconds(median)),
            FIRST_CHECK if median >= SLOW_INTERVAL => Some(UnitDoubt::Slow(median)),
            SECOND_CHECK if median > SECOND_MAX_INTERVAL => Some(UnitDoubt::NotSeconds(median)),
            _ => None,
        }
    }
}

/// The seconds in `mm:ss`, `hh:mm:ss`, or the time in a date such as `2025-01-31T12:00:01.5Z`.
fn time_of_day(text: &str) -> Option<f64> {
    let with_zone = text.split([' ', 'T']).find(|part| part.contains(':'))?;
    let time = with_zone.split(['Z', '+', '-']).next()?;
    let parts: Vec<f64> = time.split(':').map(|part| parse_number(part).ok()).collect::<Option<_>>()?;
    (2..=3).contains(&parts.len()).then(|| parts.iter().fold(0.0, |sum, part| sum * 60.0 + part))
}
