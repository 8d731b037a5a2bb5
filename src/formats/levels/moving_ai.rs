//! The grid maps of the Moving AI Lab's benchmarks.

use glam::IVec2;

use crate::formats::flaw::Flaw;
use crate::formats::text::excerpt;
use crate::geometry::{Bits, Vec2, between};
use crate::level::{Level, Tiles};

pub fn read(text: &str) -> Result<Level, Flaw> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let end = text.lines().count();
    let (mut width, mut height) = (None, None);
    let header_end = loop {
        let (number, line) =
            lines.next().ok_or_else(|| Flaw::at_line(end, "the file ends before the line `map`"))?;
        let size = |word: &str| {
            let size = word.parse::<usize>().ok().filter(|&size| size > 0);
            size.ok_or_else(|| {
                Flaw::at_line(number, format!("`{}` is not a whole number above 0", excerpt(word)))
            })
        };
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["type", "octile"] => {}
            ["type", other] => {
                return Err(Flaw::at_line(
                    number,
                    format!("the type is `{}`; only `octile` is known", excerpt(other)),
                ));
            }
            ["width", word] => width = Some(size(word)?),
            ["height", word] => height = Some(size(word)?),
            ["map"] => break number,
            _ => {
                let cause = format!(
                    "expected `type octile`, `height`, `width` or `map` as in a Moving AI map, found `{}`",
                    excerpt(line)
                );
                return Err(Flaw::at_line(number, cause));
            }
        }
    };
    let (width, height) = width
        .zip(height)
        .ok_or_else(|| Flaw::at_line(header_end, "`width` and `height` must come before `map`"))?;

    let mut walls = Vec::new();
    for row in 0..height {
        let (number, line) = lines.next().ok_or_else(|| {
            Flaw::at_line(end, format!("the file is cut short: it has {row} of {height} rows"))
        })?;
        for (column, letter) in (1..).zip(line.chars()) {
            walls.push(match letter.to_ascii_uppercase() {
                '.' | 'G' | 'S' => false,
                '@' | 'O' | 'T' | 'W' => true,
                _ => {
                    return Err(Flaw::at(
                        format!("line {number}, column {column}"),
                        format!("{letter:?} is not one of . G S @ O T W"),
                    ));
                }
            });
        }
        if line.len() != width {
            return Err(Flaw::at_line(
                number,
                format!("the row has {} cells, but the width is {width}", line.len()),
            ));
        }
    }
    if let Some((number, _)) = lines.next() {
        return Err(Flaw::at_line(number, format!("there are more rows than the height of {height}")));
    }
    let mut floor = Bits::new(IVec2::new(width as i32, height as i32));
    between(IVec2::ZERO, floor.size() - 1).zip(walls).for_each(|(tile, is_wall)| floor.set(tile, !is_wall));
    Ok(Level::new(Tiles::new(Vec2::ZERO, 1.0, floor), "point"))
}
