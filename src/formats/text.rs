//! Text as editors save it, and the numbers in it.

use std::fmt;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use serde::de::{Deserializer, Error, Unexpected, Visitor};

use crate::geometry::COORDINATE_LIMIT;

/// Follows a byte-order mark, or else reads UTF-8, or failing that Windows-1252. Lines end in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let unmarked = if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let text = Encoding::for_bom(bytes).map_or(unmarked, |(encoding, _)| encoding).decode(bytes).0;
    // DOS tools end a file with Ctrl-Z.
    text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n")
}

/// A line's fields as a spreadsheet writes them, trimmed. The separator is an ASCII character.
pub fn separated(line: &str, separator: char) -> Vec<String> {
    // A CSV reader is slow to build, and only quotes need one.
    if !line.contains('"') {
        return line.split(separator).map(|field| field.trim().into()).collect();
    }
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(separator as u8)
        .buffer_capacity(256)
        .from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|field| field.trim().trim_matches('"').into()).collect()
}

pub fn without_empty_end(mut fields: Vec<String>) -> Vec<String> {
    while fields.last().is_some_and(String::is_empty) {
        fields.pop();
    }
    fields
}

/// A coordinate or a time.
pub fn number(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(value) if value.abs() <= COORDINATE_LIMIT => Ok(value),
        Ok(value) if value.is_finite() => {
            Err(format!("`{word}` is too large; the limit is {COORDINATE_LIMIT:e}"))
        }
        Ok(_) => Err(format!("`{word}` is not a finite number")),
        Err(_) if word.is_empty() => Err("a value is missing".into()),
        Err(_) => Err(format!("`{}` is not a number", excerpt(word))),
    }
}

/// Deserializes a whole number, which may be written `1.0` or `1e0`: some engines have only floats.
pub fn whole_number<'de, D: Deserializer<'de>, T: TryFrom<u64>>(source: D) -> Result<T, D::Error> {
    /// From here on, a float may be the rounding of another whole number.
    const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

    struct WholeNumber;
    impl Visitor<'_> for WholeNumber {
        type Value = u64;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a whole number, 0 or more")
        }

        fn visit_u64<E: Error>(self, number: u64) -> Result<u64, E> {
            Ok(number)
        }

        fn visit_i64<E: Error>(self, number: i64) -> Result<u64, E> {
            number.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))
        }

        fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
            if number >= INEXACT {
                Err(E::custom(format!("{number:e} is too large")))
            } else if number >= 0.0 && number.fract() == 0.0 {
                Ok(number as u64)
            } else {
                Err(E::invalid_value(Unexpected::Float(number), &self))
            }
        }
    }
    let number = source.deserialize_u64(WholeNumber)?;
    T::try_from(number).map_err(|_| D::Error::custom(format!("{number} is too large")))
}

/// The start of some text from a file, fit to be put in a message.
pub fn excerpt(text: &str) -> String {
    text.chars().take(40).map(|letter| if letter.is_control() { '?' } else { letter }).collect()
}
