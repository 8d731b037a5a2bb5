//! A time column's values, as seconds between samples.

use std::ops::Range;

use super::heading::Timing;
use crate::formats::text::{excerpt, number};

/// Unix time from 2001 to 2100, in seconds. A value that is there in a smaller unit can only be in that unit.
const UNIX_TIME: Range<f64> = 1e9..4.1e9;
/// With no unit given, a walk is refused if the median of so many first intervals is over so many seconds.
/// Milliseconds at 60 samples a second are 16 apart.
const NOT_SECONDS: [(usize, f64); 2] = [(3, 45.0), (9, 10.0)];
/// A median from here up earns a warning.
const DOUBTFUL: f64 = 4.0;

#[derive(Default)]
pub struct Clock {
    last: Option<f64>,
    /// Whether the column holds times of day, once a value has shown that. A log line's stamp is no sample's.
    has_times_of_day: Option<bool>,
    /// The first few intervals that were only assumed to be seconds, least first.
    assumed: Vec<f64>,
}

/// Why a column with no unit may not hold seconds. Each has the median interval.
pub enum Doubt {
    Slow(f64),
    NotSeconds(f64),
}

/// One value of a time column.
pub struct Reading {
    seconds: f64,
    is_time_of_day: bool,
}

impl Clock {
    /// For a new header, whose time column may have another form.
    pub fn forget_form(&mut self) {
        self.has_times_of_day = None;
    }

    pub fn parse(&self, text: &str, timing: Timing) -> Result<Reading, String> {
        match (time_of_day(text), self.has_times_of_day) {
            (Some(seconds), None | Some(true)) => return Ok(Reading { seconds, is_time_of_day: true }),
            (None, Some(true)) => return Err(format!("`{}` is not a time of day as above", excerpt(text))),
            _ => {}
        }
        // A time may count from any epoch, so it may be larger than a coordinate.
        let value = match text.parse::<f64>() {
            Ok(value) if value.abs() < 1e30 => value,
            _ => number(text)?,
        };
        if !timing.is_interval
            && timing.per_second.is_some_and(|count| self.may_have_thousands(text, value, count))
        {
            return Err(format!(
                "`{text}` seems to have a thousands separator; write the number without one"
            ));
        }
        let unix_unit = || [1e3, 1e6, 1e9].into_iter().find(|count| UNIX_TIME.contains(&(value / count)));
        let per_second = timing.per_second.or_else(unix_unit).unwrap_or(1.0);
        Ok(Reading { seconds: value / per_second, is_time_of_day: false })
    }

    /// Gives the seconds since the last sample; `None` for the first, and where the clock goes back.
    pub fn advance(&mut self, interval: f64) -> Option<f64> {
        self.set(self.last.unwrap_or(0.0) + interval)
    }

    /// As [`Self::advance`], for a time column's value.
    pub fn read(&mut self, reading: &Reading, timing: Timing) -> (Option<f64>, Option<Doubt>) {
        self.has_times_of_day = Some(reading.is_time_of_day);
        let elapsed =
            if timing.is_interval { self.advance(reading.seconds) } else { self.set(reading.seconds) };
        let is_unit_assumed = timing.per_second.is_none() && !reading.is_time_of_day;
        let assumed = elapsed.filter(|&elapsed| is_unit_assumed && elapsed > 0.0);
        (elapsed, assumed.and_then(|elapsed| self.judge(elapsed)))
    }

    /// Whether milliseconds or less went from `900` to `1,000`, which as a decimal would set the clock back.
    fn may_have_thousands(&self, text: &str, value: f64, per_second: f64) -> bool {
        let has_three_decimals = text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3);
        let last = self.last.map_or(0.0, |seconds| seconds * per_second);
        per_second >= 1e3 && has_three_decimals && (1.0..last).contains(&value) && last < 1e3
    }

    fn set(&mut self, time: f64) -> Option<f64> {
        self.last.replace(time).map(|last| time - last).filter(|&elapsed| elapsed >= 0.0)
    }

    fn judge(&mut self, elapsed: f64) -> Option<Doubt> {
        let [(first_look, _), (last_look, _)] = NOT_SECONDS;
        if self.assumed.len() == last_look {
            return None;
        }
        self.assumed.push(elapsed);
        self.assumed.sort_by(f64::total_cmp);
        let count = self.assumed.len();
        let median = self.assumed[count / 2];
        if NOT_SECONDS.iter().any(|&(look, limit)| look == count && median > limit) {
            Some(Doubt::NotSeconds(median))
        } else {
            (count == first_look && median >= DOUBTFUL).then_some(Doubt::Slow(median))
        }
    }
}

/// The seconds in `mm:ss`, `hh:mm:ss`, or the time in a date such as `2025-01-31T12:00:01.5Z`.
fn time_of_day(text: &str) -> Option<f64> {
    let with_zone = text.split([' ', 'T']).find(|part| part.contains(':'))?;
    let time = with_zone.split(['Z', '+', '-']).next()?;
    let parts: Vec<f64> = time.split(':').map(|part| number(part).ok()).collect::<Option<_>>()?;
    (2..=3).contains(&parts.len()).then(|| parts.iter().fold(0.0, |sum, part| sum * 60.0 + part))
}
