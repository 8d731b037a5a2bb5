//! Text as editors save it, and the numbers in it. Bytes become text here and nowhere else.

use std::borrow::Borrow;
use std::fmt;
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;

use encoding_rs::{UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{Deserializer, Error, Unexpected, Visitor};

use crate::geometry::MAX_COORDINATE;

/// A file's text, with `\n` for every line end. A byte-order mark gives the encoding.
///
/// A file with no mark is UTF-8, or else Windows-1252, as the manual promises. A detector such as `chardetng`
/// cannot keep that promise: it takes a few `µs` for Big5, and the next save would store its guess.
pub fn decode(bytes: &[u8]) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, ..) = encoding.decode(bytes);
    // DOS tools end a file with Ctrl-Z.
    let text = text.trim_end_matches('\x1a');
    // The parsers do not take a lone carriage return as a line end.
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

/// A stream's lines as they arrive. The first waits for three bytes, which may be a byte-order mark.
pub fn decode_lines(stream: impl Read) -> impl Iterator<Item = String> {
    // UTF-16 cannot be split at a byte, so it is transcoded first. Any other stream passes through.
    let stream = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(stream);
    BufReader::new(stream).split(b'\n').map_while(Result::ok).flat_map(|bytes| {
        // A progress bar ends its line with a lone carriage return, so there may be several lines here.
        decode(&bytes).trim_end_matches('\n').split('\n').map(String::from).collect::<Vec<_>>()
    })
}

/// The trimmed lines that are not blank and start with none of `comment_marks`, each with its number from 1.
pub fn content_lines<'a>(text: &'a str, comment_marks: &[&str]) -> impl Iterator<Item = (usize, &'a str)> {
    let is_comment = |line: &str| comment_marks.iter().any(|mark| line.starts_with(mark));
    (1..).zip(text.lines().map(str::trim)).filter(move |(_, line)| !line.is_empty() && !is_comment(line))
}

/// A line's fields as a spreadsheet writes them, trimmed. The separator is an ASCII character.
pub fn split_fields(line: &str, separator: char) -> Vec<String> {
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

pub fn without_trailing_blanks(mut fields: Vec<String>) -> Vec<String> {
    while fields.last().is_some_and(String::is_empty) {
        fields.pop();
    }
    fields
}

/// Parses a coordinate or a time.
pub fn parse_number(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(value) if value.abs() <= MAX_COORDINATE => Ok(value),
        Ok(value) if value.is_finite() => {
            Err(format!("`{word}` is too large; the limit is {MAX_COORDINATE:e}"))
        }
        Ok(_) => Err(format!("`{word}` is not a finite number")),
        Err(_) if word.is_empty() => Err("a value is missing".into()),
        Err(_) => Err(format!("`{}` is not a number", excerpt(word))),
    }
}

/// Deserializes a whole number, which may be written `1.0` or `1e0`: some engines have only floats.
pub fn whole_number<'de, D: Deserializer<'de>, T: TryFrom<u64>>(source: D) -> Result<T, D::Error> {
    let number = source.deserialize_u64(WholeNumberIn(0..=u64::MAX))?;
    T::try_from(number).map_err(|_| D::Error::custom(format!("{number} is too large")))
}

/// Reads a whole number in a range. Its errors give the range, where serde's own would name a Rust type.
pub struct WholeNumberIn(pub RangeInclusive<u64>);

impl Visitor<'_> for WholeNumberIn {
    type Value = u64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.0.start(), *self.0.end()) {
            (min, u64::MAX) => write!(formatter, "a whole number, {min} or more"),
            (min, max) => write!(formatter, "a whole number from {min} to {max}"),
        }
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<u64, E> {
        if self.0.contains(&number) {
            Ok(number)
        } else {
            Err(E::invalid_value(Unexpected::Unsigned(number), &self))
        }
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<u64, E> {
        let number = number.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))?;
        self.visit_u64(number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
        /// From here on, a float may be the rounding of another whole number.
        const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

        if number >= INEXACT {
            Err(E::custom(format!("{number:e} is too large")))
        } else if number >= 0.0 && number.fract() == 0.0 {
            self.visit_u64(number as u64)
        } else {
            Err(E::invalid_value(Unexpected::Float(number), &self))
        }
    }
}

/// The start of some text from a file, fit to be put in a message.
pub fn excerpt(text: &str) -> String {
    const MAX_LETTERS: usize = 40;
    text.chars().take(MAX_LETTERS).map(|letter| if letter.is_control() { '?' } else { letter }).collect()
}

/// The first `max` names with commas between them, and an ellipsis if there are more.
pub fn short_list(names: &[impl Borrow<str>], max: usize) -> String {
    if names.len() > max { names[..max].join(", ") + ", …" } else { names.join(", ") }
}

/// The text of a fixed-size field, up to its first zero.
pub fn c_string(field: &[u8]) -> String {
    decode(field.split(|&byte| byte == 0).next().unwrap_or_default())
}
