//! The grid maps of the Moving AI Lab's benchmarks.

use glam::IVec2;

use crate::formats::error::ParseError;
use crate::formats::text::{content_lines, excerpt};
use crate::geometry::{BitGrid, Vec2, cells_in_rect};
use crate::level::{FlatTiles, Level};

pub fn read(text: &str) -> Result<Level, ParseError> {
    let mut lines = content_lines(text, &[]);
    let last_line = text.lines().count();
    let mut width = None;
    let mut height = None;
    let header_end = loop {
        let (number, line) = lines
            .next()
            .ok_or_else(|| ParseError::at_line(last_line, "the file ends before the line `map`"))?;
        let invalid = |cause: String| ParseError::at_line(number, cause);
        let size = |word: &str| match word.parse::<usize>() {
            Ok(size @ 1..) => Ok(size),
            _ => Err(invalid(format!("`{}` is not a whole number above 0", excerpt(word)))),
        };
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["type", "octile"] => {}
            ["type", other] => {
                return Err(invalid(format!("the type is `{}`; only `octile` is known", excerpt(other))));
            }
            ["width", word] => width = Some(size(word)?),
            ["height", word] => height = Some(size(word)?),
            ["map"] => break number,
            _ => {
                return Err(invalid(format!(
                    "expected `type octile`, `height`, `width` or `map` as in a Moving AI map, found `{}`",
                    excerpt(line)
                )));
            }
        }
    };
    let (Some(width), Some(height)) = (width, height) else {
        return Err(ParseError::at_line(header_end, "`width` and `height` must come before `map`"));
    };

    let mut walls = Vec::new();
    for row in 0..height {
        let (number, line) = lines.next().ok_or_else(|| {
            ParseError::at_line(last_line, format!("the file is cut short: it has {row} of {height} rows"))
        })?;
        for (column, letter) in (1..).zip(line.chars()) {
            walls.push(match letter.to_ascii_uppercase() {
                '.' | 'G' | 'S' => false,
                '@' | 'O' | 'T' | 'W' => true,
                _ => {
                    let cause = format!("{letter:?} is not one of . G S @ O T W");
                    return Err(ParseError::at(format!("line {number}, column {column}"), cause));
                }
            });
        }
        if line.len() != width {
            let cause = format!("the row has {} cells, but the width is {width}", line.len());
            return Err(ParseError::at_line(number, cause));
        }
    }
    if let Some((number, _)) = lines.next() {
        return Err(ParseError::at_line(number, format!("there are more rows than the height of {height}")));
    }
    let mut floor = BitGrid::new(IVec2::new(width as i32, height as i32));
    for (tile, is_wall) in cells_in_rect(IVec2::ZERO, floor.size() - 1).zip(walls) {
        floor.set(tile, !is_wall);
    }
    Ok(Level::new(FlatTiles::new(Vec2::ZERO, 1.0, floor), "point"))
}
