//! Lua in colour, for the prompt.

const KEYWORDS: &str =
    "and break do else elseif end for function goto if in local not or repeat return then until while";
const KEYWORD: &str = "1;34";
const LITERAL: &str = "36";
const TEXT: &str = "33";
const COMMENT: &str = "2";

pub fn highlight(mut source: &str) -> String {
    let mut shown = String::new();
    while !source.is_empty() {
        let (length, colour) = token(source);
        let (text, rest) = source.split_at(length);
        shown += &colour.map_or_else(|| text.into(), |colour| format!("\x1b[{colour}m{text}\x1b[0m"));
        source = rest;
    }
    shown
}

/// The length and the colour of the first token. One that is not closed yet runs to the end.
fn token(source: &str) -> (usize, Option<&'static str>) {
    let first = source.chars().next().unwrap_or(' ');
    let until = |end: Option<usize>| end.unwrap_or(source.len());
    if source.starts_with("--") {
        (until(source.find('\n')), Some(COMMENT))
    } else if source.starts_with("[[") {
        (until(source.find("]]").map(|end| end + 2)), Some(TEXT))
    } else if first == '"' || first == '\'' {
        let mut escaped = true;
        let end = source.find(|letter| {
            let closes = !escaped && letter == first;
            escaped = !escaped && letter == '\\';
            closes
        });
        (until(end.map(|end| end + 1)), Some(TEXT))
    } else if first.is_ascii_alphanumeric() || first == '_' {
        let number = first.is_ascii_digit();
        let word = &source[..until(source.find(|letter: char| {
            !(letter.is_ascii_alphanumeric() || letter == '_' || (number && letter == '.'))
        }))];
        let literal = number || ["true", "false", "nil"].contains(&word);
        (
            word.len(),
            KEYWORDS
                .split(' ')
                .any(|keyword| keyword == word)
                .then_some(KEYWORD)
                .or(literal.then_some(LITERAL)),
        )
    } else {
        (first.len_utf8(), None)
    }
}
