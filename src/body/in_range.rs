//! Deserialisers for numbers that must lie in a range, so that an error carries the setting's place.

use std::fmt;

use serde::de::{Deserializer, Error, Visitor};

const MAX_SETTING: f64 = 1e6;

/// Reads any number. Its errors say "a number", where serde's own would say `f64`.
struct Number;

impl Visitor<'_> for Number {
    type Value = f64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        Ok(number)
    }
}

fn between<'de, D: Deserializer<'de>>(source: D, low: f64, high: f64) -> Result<f64, D::Error> {
    let value = source.deserialize_f64(Number)?;
    if (low..=high).contains(&value) {
        Ok(value)
    } else {
        Err(D::Error::custom(format!("expected a number from {low} to {high}, found {value}")))
    }
}

pub fn positive<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 0.001, MAX_SETTING)
}

pub fn not_negative<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 0.0, MAX_SETTING)
}

pub fn ratio<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 1.0, 10.0)
}

pub fn slope<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 0.0, 89.0)
}

pub fn turn<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, -360.0, 360.0)
}

/// Seconds, where a negative number stands for ever.
pub fn wait<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, -1.0, MAX_SETTING).map(|seconds| if seconds < 0.0 { f64::INFINITY } else { seconds })
}

pub fn tick_rate<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 1.0, 1000.0)
}
