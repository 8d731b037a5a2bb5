//! The entities that are places.

use super::entities::Entity;
use super::rules::{ORIGIN_HEIGHT, Rules};
use crate::formats::error::ParseError;
use crate::geometry::{Vec3, offset_up};
use crate::level::Place;

/// A part of a classname, and the team that it stands for.
const TEAMS: [(&str, &str); 6] = [
    ("ctf_red", "red"),
    ("team1", "red"),
    ("ctf_blue", "blue"),
    ("team2", "blue"),
    ("team3", "yellow"),
    ("team4", "pink"),
];

/// The flag, the spawn or the item that an entity is.
pub fn place(entity: &Entity, rules: &Rules) -> Result<Option<Place>, ParseError> {
    let class = entity.classname().to_lowercase();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| class.starts_with(prefix));
    let kind = if starts(&["item_flag_"]) || (starts(&["team_ctf_"]) && class.ends_with("flag")) {
        "flag"
    } else if starts(&["info_player_", "team_ctf_"]) && class != "info_player_intermission" {
        "spawn"
    } else if entity.is_item() && class != "item_botroam" {
        "item"
    } else {
        return Ok(None);
    };
    let is_box = rules.has_corner_items
        && starts(&["item_health", "item_shells", "item_spikes", "item_rockets", "item_cells"]);
    let center = entity.origin()? + if is_box { Vec3::new(16.0, 16.0, 0.0) } else { Vec3::ZERO };
    Ok(Some(Place {
        name: entity.label().name,
        kind: kind.into(),
        pos: offset_up(center, if kind == "spawn" { -ORIGIN_HEIGHT } else { 0.0 }),
        zone: None,
        team: TEAMS.iter().find(|(part, _)| class.contains(part)).map(|&(_, team)| team.into()),
        props: entity.keys.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect(),
    }))
}
