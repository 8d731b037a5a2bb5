//! How much work a Lua pattern would take. Lua's own matcher cannot be interrupted, so a pattern
//! that might run away is first tried here, where the steps are counted.

use std::ops::Range;

/// Lua gives up on a pattern that nests deeper than this.
const MAX_DEPTH: usize = 200;
/// The bytes of plain text, and of a character class, that are read in the time of one step.
const TEXT_BYTES_PER_STEP: usize = 16;
const CLASS_BYTES_PER_STEP: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Scan {
    /// The first match, as `find` and `match` look for it.
    First,
    /// The pattern is plain text.
    Plain,
    /// Every match, as `gsub` looks for them.
    Every,
    /// The same for `gmatch`, to which `^` is not an anchor.
    Unanchored,
}

/// The steps that matching from `start` takes, or `limit` if it takes at least that many.
pub fn steps(subject: &[u8], pattern: &[u8], start: usize, scan: Scan, limit: u64) -> u64 {
    let is_anchored = matches!(scan, Scan::First | Scan::Every) && pattern.first() == Some(&b'^');
    let mut matcher =
        Matcher { subject, pattern: &pattern[usize::from(is_anchored)..], captures: Vec::new(), left: limit };
    let mut at = start;
    let mut last_end = None;
    while at <= subject.len() {
        let found = if scan == Scan::Plain { matcher.literal(at, pattern) } else { matcher.run(at, 0, 0) };
        matcher.captures.clear();
        match found {
            Ok(Some(end)) if matches!(scan, Scan::Every | Scan::Unanchored) && last_end != Some(end) => {
                at = end;
                last_end = Some(end);
            }
            Ok(Some(_)) if matches!(scan, Scan::First | Scan::Plain) => break,
            Ok(_) => at += 1,
            Err(Halt) => break,
        }
        if is_anchored {
            break;
        }
    }
    limit - matcher.left
}

/// The steps have run out, or Lua would stop here with an error of its own.
struct Halt;

/// Where the match ends, if there is one.
type Found = Result<Option<usize>, Halt>;

struct Matcher<'a> {
    subject: &'a [u8],
    pattern: &'a [u8],
    /// Where each capture starts, and where it ends once it is closed.
    captures: Vec<(usize, Option<usize>)>,
    left: u64,
}

impl Matcher<'_> {
    fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.left = self.left.saturating_sub(steps as u64);
        if self.left == 0 { Err(Halt) } else { Ok(()) }
    }

    fn literal(&mut self, at: usize, text: &[u8]) -> Found {
        let same = self.subject[at..].iter().zip(text).take_while(|(a, b)| a == b).count();
        self.spend(1 + same / TEXT_BYTES_PER_STEP)?;
        Ok((same == text.len()).then_some(at + same))
    }

    fn run(&mut self, mut at: usize, mut item: usize, depth: usize) -> Found {
        if depth > MAX_DEPTH {
            return Err(Halt);
        }
        loop {
            self.spend(1)?;
            let (next, length) = match self.pattern[item..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.subject.len()).then_some(at)),
                [b'(', ..] => return self.open(at, item + 1, depth),
                [b')', ..] => return self.close(at, item + 1, depth),
                [b'%', b'b', open, close, ..] => (self.balanced(at, open, close)?, 4),
                [b'%', b'f', b'[', ..] => {
                    let class = item + 2..self.class_end(item + 2)?;
                    let [before, here] =
                        [at.wrapping_sub(1), at].map(|index| self.subject.get(index).copied().unwrap_or(0));
                    let frontier = !self.accepts(&class, before)? && self.accepts(&class, here)?;
                    (frontier.then_some(at), class.end - item)
                }
                [b'%', digit @ b'0'..=b'9', ..] => {
                    let Some(&(from, Some(to))) =
                        self.captures.get(usize::from(digit).wrapping_sub(usize::from(b'1')))
                    else {
                        return Err(Halt);
                    };
                    (self.subject.get(from..to).map_or(Ok(None), |text| self.literal(at, text))?, 2)
                }
                _ => {
                    let class = item..self.class_end(item)?;
                    let fits = self.fits(&class, at)?;
                    match self.pattern.get(class.end) {
                        Some(b'*' | b'-' | b'?') if !fits => (Some(at), class.len() + 1),
                        Some(b'?') => match self.run(at + 1, class.end + 1, depth + 1)? {
                            None => (Some(at), class.len() + 1),
                            found => return Ok(found),
                        },
                        Some(&quantifier @ (b'*' | b'+' | b'-')) if fits => {
                            return self.repeat(at, &class, quantifier, depth);
                        }
                        _ => (fits.then_some(at + 1), class.len()),
                    }
                }
            };
            let Some(next) = next else { return Ok(None) };
            at = next;
            item += length;
        }
    }

    fn repeat(&mut self, at: usize, class: &Range<usize>, quantifier: u8, depth: usize) -> Found {
        let rest = class.end + 1;
        let mut end = at;
        if quantifier == b'-' {
            loop {
                let found = self.run(end, rest, depth + 1)?;
                if found.is_some() || !self.fits(class, end)? {
                    return Ok(found);
                }
                end += 1;
            }
        }
        while self.fits(class, end)? {
            end += 1;
        }
        let min_end = at + usize::from(quantifier == b'+');
        for end in (min_end..=end).rev() {
            if let Some(found) = self.run(end, rest, depth + 1)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn open(&mut self, at: usize, item: usize, depth: usize) -> Found {
        // An empty pair captures a position, which no text matches.
        let empty = self.pattern.get(item) == Some(&b')');
        self.captures.push((at, empty.then_some(usize::MAX)));
        let found = self.run(at, item + usize::from(empty), depth + 1);
        self.captures.pop();
        found
    }

    fn close(&mut self, at: usize, item: usize, depth: usize) -> Found {
        let index = self.captures.iter().rposition(|(_, end)| end.is_none()).ok_or(Halt)?;
        self.captures[index].1 = Some(at);
        let found = self.run(at, item, depth + 1);
        self.captures[index].1 = None;
        found
    }

    fn balanced(&mut self, at: usize, open: u8, close: u8) -> Found {
        let mut nesting = usize::from(self.subject.get(at) == Some(&open));
        let mut end = at + 1;
        while nesting > 0 && end < self.subject.len() {
            self.spend(1)?;
            if self.subject[end] == close {
                nesting -= 1;
            } else if self.subject[end] == open {
                nesting += 1;
            }
            end += 1;
        }
        Ok((nesting == 0 && end > at + 1).then_some(end))
    }

    fn class_end(&mut self, item: usize) -> Result<usize, Halt> {
        let width =
            |at: usize| self.pattern.get(at).map(|&byte| if byte == b'%' { 2 } else { 1 }).ok_or(Halt);
        let mut end = item + width(item)?;
        if self.pattern[item] == b'[' {
            end += usize::from(self.pattern.get(end) == Some(&b'^'));
            // The first member may itself be a `]`.
            end += width(end)?;
            while self.pattern.get(end) != Some(&b']') {
                end += width(end)?;
            }
            end += 1;
        }
        self.spend((end - item) / CLASS_BYTES_PER_STEP)?;
        if end <= self.pattern.len() { Ok(end) } else { Err(Halt) }
    }

    fn fits(&mut self, class: &Range<usize>, at: usize) -> Result<bool, Halt> {
        self.subject.get(at).map_or(Ok(false), |&byte| self.accepts(class, byte))
    }

    fn accepts(&mut self, class: &Range<usize>, byte: u8) -> Result<bool, Halt> {
        self.spend(1 + class.len() / CLASS_BYTES_PER_STEP)?;
        Ok(match &self.pattern[class.clone()] {
            [b'.'] => true,
            [b'%', letter] => in_class(*letter, byte),
            [b'[', b'^', members @ .., b']'] => !in_set(members, byte),
            [b'[', members @ .., b']'] => in_set(members, byte),
            single => single == [byte],
        })
    }
}

fn in_set(mut members: &[u8], byte: u8) -> bool {
    loop {
        let (found, rest) = match members {
            [] => return false,
            [b'%', letter, rest @ ..] => (in_class(*letter, byte), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [member, rest @ ..] => (*member == byte, rest),
        };
        if found {
            return true;
        }
        members = rest;
    }
}

fn in_class(letter: u8, byte: u8) -> bool {
    let member = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return letter == byte,
    };
    member != letter.is_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use super::Matcher;

    /// A count is only worth having if the matcher takes the same steps as Lua's.
    #[test]
    fn matches_end_where_luas_do() {
        let lua = mlua::Lua::new();
        let find: mlua::Function = lua.load("return string.find").eval().unwrap();
        let parts = [
            "a", "b", ".", "%a", "%D", "[ab]", "[^a-c]", "[]%d]", "*", "+", "-", "?", "(", ")", "%1", "%bab",
            "%f[%w]", "$", "%",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut matched = 0;
        for _ in 0..20_000 {
            let pattern: String =
                (0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]).collect();
            let subject: String =
                (0..random.usize(..7)).map(|_| ['a', 'a', 'b', '1', ' ', ']'][random.usize(..6)]).collect();
            let mut matcher = Matcher {
                subject: subject.as_bytes(),
                pattern: pattern.as_bytes(),
                captures: Vec::new(),
                left: u64::MAX,
            };
            let ours = matcher.run(0, 0, 0).ok();
            let theirs =
                find.call::<(Option<usize>, Option<usize>)>((subject.as_str(), format!("^{pattern}")));
            if let Ok((_, end)) = theirs {
                assert_eq!(ours, Some(end), "{pattern:?} in {subject:?}");
                matched += usize::from(end.is_some());
            }
        }
        assert!(matched > 1000);
    }
}
