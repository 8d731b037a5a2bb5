//! Deserialisers for numbers that must lie in a range, so that an error carries the setting's place.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

fn between<'de, D: Deserializer<'de>>(source: D, low: f64, high: f64) -> Result<f64, D::Error> {
    let value = f64::deserialize(source)?;
    if (low..=high).contains(&value) {
        Ok(value)
    } else {
        Err(D::Error::custom(format!("expected a number from {low} to {high}, found {value}")))
    }
}

pub fn positive<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 0.001, 1e6)
}

pub fn not_negative<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 0.0, 1e6)
}

pub fn ratio<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 1.0, 10.0)
}

pub fn slope<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 0.0, 89.0)
}

pub fn tick_rate<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    between(source, 1.0, 1000.0)
}
