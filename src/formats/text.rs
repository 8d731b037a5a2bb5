//! Text as editors save it.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::geometry::COORDINATE_LIMIT;

/// Follows a byte-order mark, or else reads UTF-8, or failing that Windows-1252. Lines end in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let unmarked = if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let text = Encoding::for_bom(bytes).map_or(unmarked, |(encoding, _)| encoding).decode(bytes).0;
    // DOS tools end a file with Ctrl-Z.
    text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n")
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

/// The start of some text from a file, fit to be put in a message.
pub fn excerpt(text: &str) -> String {
    text.chars().take(40).map(|letter| if letter.is_control() { '?' } else { letter }).collect()
}
