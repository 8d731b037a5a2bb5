//! What is wrong with a file, and where in it.

use std::fmt::Display;

/// An error in a file's content. A reader's warnings have the same form.
#[derive(Clone, Debug, PartialEq)]
pub struct ParseError {
    /// Such as `line 3` or `node "Wall"`. `None` for an error about the whole file.
    pub location: Option<String>,
    pub cause: String,
}

impl ParseError {
    pub fn new(cause: impl Display) -> Self {
        Self { location: None, cause: cause.to_string() }
    }

    pub fn at(place: impl Display, cause: impl Display) -> Self {
        Self { location: Some(place.to_string()), cause: cause.to_string() }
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
        let mut cause = error.message().to_owned();
        // For an unknown key or choice, serde quotes that first, and then those that it knows.
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        if cause.starts_with("unknown ")
            && let Some(name) = quoted.next().and_then(|wrong| nearest_name(wrong, quoted))
        {
            cause += &format!("; did you mean `{name}`?");
        }
        let span = error.span().unwrap_or_default();
        // Text pasted from a web page has spaces that look plain, and are not.
        let is_odd_space = |letter: &char| letter.is_whitespace() && !letter.is_ascii();
        if let Some(space) = text.get(span.start..).and_then(|rest| rest.chars().next()).filter(is_odd_space)
        {
            cause = format!("U+{:04X} is no plain space: type that space again", u32::from(space));
        }
        Self::at_offset(text, span.start, cause)
    }

    /// Adds the record or the file that led to this error, before the error's own location.
    pub fn within(&self, outer: impl Display) -> Self {
        Self::new(self.in_file(outer))
    }

    /// The whole message, as `file: location: cause`.
    pub fn in_file(&self, file: impl Display) -> String {
        match &self.location {
            Some(location) => format!("{file}: {location}: {}", self.cause),
            None => format!("{file}: {}", self.cause),
        }
    }
}

/// Offers the known name that is nearest to a wrong one, or else lists some.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 20;
    let known: Vec<_> = known.into_iter().collect();
    match nearest_name(wrong, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none".into(),
        None if known.len() > MAX_LISTED => format!("there are {}, …", known[..MAX_LISTED].join(", ")),
        None => format!("the choices are {}", known.join(", ")),
    }
}

/// The first of the known names that are most like a wrong one, if any is like it at all.
fn nearest_name<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const MIN_SIMILARITY: f64 = 0.6;
    /// Jaro-Winkler rates most pairs higher than the edit distance does.
    const JARO_PENALTY: f64 = 0.25;
    let wrong = wrong.to_lowercase();
    let similarity = |name: &str| {
        strsim::normalized_damerau_levenshtein(&wrong, &name.to_lowercase())
            .max(strsim::jaro_winkler(&wrong, name) - JARO_PENALTY)
    };
    let (similarity, name) = known.map(|name| (similarity(name), name)).min_by(|a, b| b.0.total_cmp(&a.0))?;
    (similarity >= MIN_SIMILARITY).then_some(name)
}
