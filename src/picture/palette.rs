//! Colours that stay apart for those who cannot tell red from green.

use crate::body::Move;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub u8, pub u8, pub u8);

impl Color {
    /// Reads `#rrggbb`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
        let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        Some(Self(red, green, blue))
    }

    pub fn to_hex(self) -> String {
        format!("#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

pub const BACKGROUND: Color = Color(0x14, 0x18, 0x20);
pub const PANEL: Color = Color(0x1c, 0x22, 0x2d);
pub const OTHER_FLOOR: Color = Color(0x25, 0x2d, 0x3b);
pub const INK: Color = Color(0xe8, 0xec, 0xf2);
pub const FAINT_INK: Color = Color(0x9a, 0xa6, 0xb8);
pub const TRAIL: Color = Color(0x86, 0x93, 0xa8);
pub const ROUTE: Color = Color(0xf0, 0xe4, 0x42);
pub const PLACE: Color = Color(0x3d, 0xd6, 0xa8);
pub const MARK: Color = Color(0xff, 0x8a, 0x65);
pub const ERROR: Color = Color(0xff, 0x5a, 0x5a);
pub const CLOSED: Color = Color(0xc0, 0x48, 0x48);
pub const WARNING: Color = Color(0xff, 0xc8, 0x30);
pub const WATER: Color = Color(0x2c, 0x62, 0x8c);
pub const DEEP_WATER: Color = Color(0x14, 0x3c, 0x6e);
pub const STEEP: Color = Color(0x4a, 0x3a, 0x2c);
pub const TOO_TIGHT: Color = Color(0x6e, 0x4a, 0x72);
pub const OBSTRUCTED: Color = Color(0xb0, 0x62, 0x20);
pub const BUILDING: Color = Color(0x7a, 0x70, 0x62);
pub const EDGE: Color = Color(0x56, 0xe0, 0xf0);
pub const IN_SIGHT: Color = Color(0x66, 0x76, 0x8e);
pub const SHADOW_EDGE: Color = Color(0x2f, 0x8f, 0xc4);
pub const FIXTURE: Color = Color(0x9a, 0x5c, 0x24);
pub const COMPUTED: Color = Color(0x58, 0x58, 0x94);
pub const CHEAP: Color = Color(0x1c, 0x74, 0x6c);
pub const COSTLY: Color = Color(0x74, 0x58, 0x28);
pub const VERY_COSTLY: Color = Color(0x9c, 0x48, 0x14);

/// The colour of a cell's cost. Plain ground, which costs 1, has none.
pub fn cost(cost: f64) -> Option<Color> {
    match cost {
        ..1.0 => Some(CHEAP),
        1.0 => None,
        ..10.0 => Some(COSTLY),
        _ => Some(VERY_COSTLY),
    }
}

/// A team with one of these words in its name gets that colour. Others get those that are left, in this order. None is a link's.
const TEAM_COLORS: [(&str, Color); 10] = [
    ("orange", Color(0xff, 0x8c, 0x1a)),
    ("purple", Color(0xb0, 0x6c, 0xff)),
    ("white", Color(0xff, 0xff, 0xff)),
    ("pink", Color(0xff, 0x6e, 0xc7)),
    ("green", Color(0x2e, 0xc2, 0x4e)),
    ("red", Color(0xf0, 0x38, 0x38)),
    ("blue", Color(0x3c, 0x6c, 0xff)),
    ("yellow", Color(0xff, 0xdc, 0x1e)),
    ("brown", Color(0xa8, 0x6c, 0x3c)),
    ("black", Color(0x48, 0x48, 0x50)),
];
const NO_TEAM: Color = Color(0xb4, 0xf0, 0x5a);
const MAX_TEAMS: usize = 32;

pub struct TeamColors<'a>(pub Vec<(&'a str, Color)>);

impl<'a> TeamColors<'a> {
    /// From each bot's team.
    pub fn new(teams: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut names = Vec::new();
        for team in teams.flatten() {
            if names.len() < MAX_TEAMS && !names.contains(&team) {
                names.push(team);
            }
        }
        let by_name = |team: &str| {
            let mut words = team.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase);
            words.find_map(|word| {
                TEAM_COLORS
                    .iter()
                    .find(|(name, _)| *name == word.trim_end_matches('s'))
                    .map(|&(_, color)| color)
            })
        };
        let taken: Vec<_> = names.iter().filter_map(|team| by_name(team)).collect();
        let mut left =
            TEAM_COLORS.into_iter().map(|(_, color)| color).filter(|color| !taken.contains(color)).cycle();
        Self(
            names
                .into_iter()
                .map(|team| (team, by_name(team).or_else(|| left.next()).unwrap_or(NO_TEAM)))
                .collect(),
        )
    }

    pub fn of(&self, team: Option<&str>) -> Color {
        self.0.iter().find(|&&(name, _)| Some(name) == team).map_or(NO_TEAM, |&(_, color)| color)
    }
}

/// Higher floors are lighter. `share` is from 0 to 1.
pub fn floor(share: f64) -> Color {
    let step = 3 * (share * 11.0).round() as u8;
    Color(0x36 + step, 0x42 + step, 0x56 + step)
}

/// The colour of a zone or a region.
pub fn patch(number: u32) -> Color {
    const HUES: [Color; 7] = [
        Color(0x1f, 0x6a, 0xa0),
        Color(0xa8, 0x74, 0x10),
        Color(0x10, 0x80, 0x64),
        Color(0x9c, 0x5c, 0x84),
        Color(0x58, 0x94, 0xb4),
        Color(0x84, 0x84, 0x48),
        Color(0x5c, 0x54, 0xa8),
    ];
    HUES[number as usize % HUES.len()]
}

pub fn link(movement: Move) -> Color {
    match movement {
        Move::Walk => Color(0x56, 0xb4, 0xe9),
        Move::Drop { .. } => Color(0xe6, 0x9f, 0x00),
        Move::Jump { .. } => Color(0xe0, 0x8f, 0xd0),
        Move::Pad { .. } => Color(0xff, 0xff, 0xff),
        Move::Teleport { .. } => Color(0x9d, 0x7b, 0xff),
        Move::Swim => Color(0x2e, 0x6f, 0xff),
        Move::Ladder { .. } => Color(0xc8, 0xb4, 0x8c),
        Move::Lift { .. } => Color(0x7c, 0xe0, 0x70),
        Move::Door => Color(0xd5, 0x5e, 0x00),
        Move::Crouch => Color(0xf0, 0xe4, 0x42),
        Move::Platform { .. } => Color(0x2c, 0xd4, 0xc0),
        Move::Button { .. } => Color(0xff, 0xb0, 0xa0),
        Move::Break => Color(0xa8, 0x70, 0x48),
        Move::Hurt => Color(0xff, 0x40, 0x60),
        Move::Custom(_) => MARK,
    }
}
