//! What is wrong with a file, and where in it.

use std::fmt::Display;

/// An error in a file's content. A reader's warnings have the same form.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    /// Such as `line 3` or `node "Wall"`. `None` for an error about the whole file.
    pub place: Option<String>,
    pub cause: String,
}

impl Flaw {
    pub fn whole(cause: impl Display) -> Self {
        Self { place: None, cause: cause.to_string() }
    }

    pub fn at(place: impl Display, cause: impl Display) -> Self {
        Self { place: Some(place.to_string()), cause: cause.to_string() }
    }

    /// Lines count from 1.
    pub fn at_line(line: usize, cause: impl Display) -> Self {
        Self::at(format!("line {line}"), cause)
    }

    pub fn at_byte(offset: usize, cause: impl Display) -> Self {
        Self::at(format!("byte {offset}"), cause)
    }

    /// An error on the line of `text` that holds the byte `offset`.
    pub fn at_offset(text: &str, offset: usize, cause: impl Display) -> Self {
        let before = &text.as_bytes()[..offset.min(text.trim_end().len())];
        Self::at_line(1 + before.iter().filter(|&&byte| byte == b'\n').count(), cause)
    }

    pub fn from_toml(text: &str, error: &toml::de::Error) -> Self {
        Self::at_offset(text, error.span().map_or(0, |span| span.start), error.message())
    }

    /// The whole message, as `file: location: cause`.
    pub fn in_file(&self, file: impl Display) -> String {
        match &self.place {
            Some(place) => format!("{file}: {place}: {}", self.cause),
            None => format!("{file}: {}", self.cause),
        }
    }
}

/// Offers the known name that is nearest to a wrong one, or else lists some.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 20;
    const MIN_SIMILARITY: f64 = 0.6;
    let known: Vec<_> = known.into_iter().collect();
    let wrong = wrong.to_lowercase();
    let similarity = |name: &str| {
        strsim::normalized_damerau_levenshtein(&wrong, &name.to_lowercase())
            .max(strsim::jaro_winkler(&wrong, name) - 0.25)
    };
    // Reversed, so that the first name wins a tie.
    let scored = known.iter().rev().map(|name| (similarity(name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score >= MIN_SIMILARITY => format!("did you mean `{name}`?"),
        Some(_) if known.len() > MAX_LISTED => format!("there are {}, …", known[..MAX_LISTED].join(", ")),
        Some(_) => format!("the choices are {}", known.join(", ")),
        None => "there are none".into(),
    }
}
