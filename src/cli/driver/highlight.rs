//! Lua in colour, for the prompt.

const KEYWORDS: &str =
    "and break do else elseif end for function goto if in local not or repeat return then until while";
// ANSI colour codes.
const KEYWORD: &str = "1;34";
const LITERAL: &str = "36";
const STRING: &str = "33";
const COMMENT: &str = "2";

pub fn highlight(mut source: &str) -> String {
    let mut shown = String::new();
    while !source.is_empty() {
        let (length, color) = token(source);
        let (text, rest) = source.split_at(length);
        shown += &color.map_or_else(|| text.into(), |color| format!("\x1b[{color}m{text}\x1b[0m"));
        source = rest;
    }
    shown
}

/// The length and the colour of the first token. A token that is not closed yet runs to the end.
fn token(source: &str) -> (usize, Option<&'static str>) {
    let first = source.chars().next().unwrap_or(' ');
    let until = |end: Option<usize>| end.unwrap_or(source.len());
    if source.starts_with("--") {
        (until(source.find('\n')), Some(COMMENT))
    } else if source.starts_with("[[") {
        (until(source.find("]]").map(|end| end + 2)), Some(STRING))
    } else if first == '"' || first == '\'' {
        let mut is_escaped = true;
        let end = source.find(|letter| {
            let closes = !is_escaped && letter == first;
            is_escaped = !is_escaped && letter == '\\';
            closes
        });
        (until(end.map(|end| end + 1)), Some(STRING))
    } else if first.is_ascii_alphanumeric() || first == '_' {
        let is_number = first.is_ascii_digit();
        let is_in_word =
            |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || (is_number && letter == '.');
        let word = &source[..until(source.find(|letter| !is_in_word(letter)))];
        if KEYWORDS.split(' ').any(|keyword| keyword == word) {
            return (word.len(), Some(KEYWORD));
        }
        let is_literal = is_number || ["true", "false", "nil"].contains(&word);
        (word.len(), is_literal.then_some(LITERAL))
    } else {
        (first.len_utf8(), None)
    }
}
