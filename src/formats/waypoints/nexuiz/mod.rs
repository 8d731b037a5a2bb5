//! The `.waypoints` files of Nexuiz and Xonotic, with their link files.

mod export;
mod game_bot;
mod import;
mod layout;
mod made_by_game;
mod thinning;

pub use export::{export, export_points};

use crate::formats::error::ParseError;
use crate::formats::text::parse_number;
use crate::geometry::{Vec3, is_valid_position};

/// A point in the files is this far above the feet.
const ORIGIN_HEIGHT: f64 = 24.0;
/// Xonotic's box round a trigger has its middle this much lower than the trigger's.
const BOX_DROP: f64 = 10.5;
/// What the link files add to the name of the first.
pub const LINK_FILES: [&str; 2] = [".cache", ".hardwired"];

#[derive(Clone, Copy, PartialEq)]
pub enum Game {
    Nexuiz,
    Xonotic,
}

impl Game {
    /// Also the name of its class.
    pub fn name(self) -> &'static str {
        if self == Self::Nexuiz { "nexuiz" } else { "xonotic" }
    }
}

/// What the files hold, in the game's own coordinates.
pub struct GameWaypoints {
    pub game: Game,
    /// A box counts as its middle.
    points: Vec<Vec3>,
    links: Vec<[Vec3; 2]>,
}

/// Those that are neither blank nor comments, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = (1..).zip(text.lines().map(str::trim));
    all.filter(|(_, line)| !line.is_empty() && !line.starts_with("//") && !line.starts_with('#'))
}

fn vector(line: usize, text: &str) -> Result<Vec3, ParseError> {
    let words = text.trim().trim_matches('\'').split_whitespace();
    let numbers: Option<Vec<_>> = words.map(|word| parse_number(word).ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(Vec3::from);
    let wrong =
        || format!("`{}` is not a position such as '10.0 -5.5 24.0'", crate::formats::text::excerpt(text));
    point
        .filter(|&point| is_valid_position(point))
        .ok_or_else(|| ParseError::at(format!("line {line}"), wrong()))
}

impl GameWaypoints {
    pub fn read(text: &str) -> Result<Self, ParseError> {
        let lines: Vec<_> = lines(text).collect();
        let point = |entry: &[(usize, &str)]| {
            let corners = entry
                .iter()
                .take(2)
                .map(|&(line, text)| vector(line, text))
                .collect::<Result<Vec<_>, _>>()?;
            let (line, last) = entry[entry.len() - 1];
            match entry.len() {
                3 if parse_number(last).is_ok() => Ok(corners[0].midpoint(corners[1])),
                3 => Err(ParseError::at(
                    format!("line {line}"),
                    "a waypoint's third line must be its flags, a number",
                )),
                _ => Err(ParseError::at(
                    format!("line {line}"),
                    "the file is cut short: a waypoint has three lines",
                )),
            }
        };
        let mut header =
            text.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with("//"));
        let game = if header.any(|line| line.starts_with("//WAYPOINT_VERSION")) {
            Game::Xonotic
        } else {
            Game::Nexuiz
        };
        Ok(Self { game, points: lines.chunks(3).map(point).collect::<Result<_, _>>()?, links: Vec::new() })
    }

    pub fn read_links(&mut self, text: &str) -> Result<(), ParseError> {
        for (line, text) in lines(text) {
            let ends = text.trim_start_matches('*').split_once('*');
            let (from, to) = ends.ok_or_else(|| {
                ParseError::at(format!("line {line}"), "a link is two positions with a `*` between them")
            })?;
            self.links.push([vector(line, from)?, vector(line, to)?]);
        }
        Ok(())
    }
}
