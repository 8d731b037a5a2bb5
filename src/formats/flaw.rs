//! What is wrong with a file, and where in it.

use std::fmt::Display;

#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    /// Such as `line 3` or `node "Wall"`.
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

    /// On the line of `text` that holds the byte `offset`.
    pub fn at_offset(text: &str, offset: usize, cause: impl Display) -> Self {
        let before = &text.as_bytes()[..offset.min(text.trim_end().len())];
        Self::at_line(1 + before.iter().filter(|&&byte| byte == b'\n').count(), cause)
    }

    pub fn from_toml(text: &str, error: &toml::de::Error) -> Self {
        let message = error.message();
        // Serde quotes the wrong name first, then those that it knows.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let cause = match (message.starts_with("unknown "), quoted.next()) {
            (true, Some(wrong)) => {
                let what = if message.starts_with("unknown field") { "key" } else { "choice" };
                format!("unknown {what} `{wrong}`; {}", suggestion(wrong, quoted))
            }
            _ => message
                .replace("expected f64", "expected a number")
                .replace("expected u32", "expected a whole number")
                .replace("a nonzero u64", "a whole number above 0")
                .replace("a nonzero u32", "a whole number above 0")
                .replace("a nonzero u8", "a whole number from 1 to 255")
                .replace("a nonzero usize", "a whole number above 0")
                .replace("a nonzero u16", "a whole number from 1 to 65535"),
        };
        Self::at_offset(text, error.span().map_or(0, |span| span.start), cause)
    }

    pub fn in_file(&self, file: impl Display) -> String {
        match &self.place {
            Some(place) => format!("{file}: {place}: {}", self.cause),
            None => format!("{file}: {}", self.cause),
        }
    }
}

/// Offers the known name that is nearest to a wrong one, or else lists some.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 20;
    let known: Vec<_> = known.into_iter().collect();
    let wrong = wrong.to_lowercase();
    let likeness = |name: &str| {
        strsim::normalized_damerau_levenshtein(&wrong, &name.to_lowercase())
            .max(strsim::jaro_winkler(&wrong, name) - 0.25)
    };
    let nearest = known.iter().rev().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((likeness, name)) if likeness >= 0.6 => format!("did you mean `{name}`?"),
        Some(_) if known.len() > LISTED => format!("there are {}, …", known[..LISTED].join(", ")),
        Some(_) => format!("the choices are {}", known.join(", ")),
        None => "there are none".into(),
    }
}
