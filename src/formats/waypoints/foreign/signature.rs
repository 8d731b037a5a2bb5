//! Telling waypoint formats apart by how a file starts, or by its top-level keys.

use toml::de::DeTable;

use super::{Format, bot_warfare, triple};
use crate::formats::json::top_level_keys;

impl Format {
    /// By its content. `None` for a level.
    pub fn of(text: &str) -> Option<Self> {
        let is_comment = |line: &str| line.starts_with("//") || line.starts_with('#');
        let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !is_comment(line))?;
        if first.starts_with('{') {
            holds_json_waypoints(text).then_some(Self::Json)
        } else if first.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("$B::")) {
            Some(Self::Torque)
        } else if first.starts_with('\'') && triple(first.trim_matches('\'')).is_ok() {
            Some(Self::Nexuiz)
        } else if starts_like_toml(first) {
            // A file that is cut short still goes to its reader, which says where.
            let (table, errors) = DeTable::parse_recoverable(text);
            if !errors.is_empty() && bot_warfare::is_one(text) {
                return Some(Self::BotWarfare);
            }
            let has = |key: &str| table.get_ref().contains_key(key);
            (has("version") && has("waypoints")).then_some(Self::Toml)
        } else {
            bot_warfare::is_one(text).then_some(Self::BotWarfare)
        }
    }

    pub fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "toml" => Self::Toml,
            "json" => Self::Json,
            "waypoints" => Self::Nexuiz,
            "bot" => Self::Torque,
            "csv" | "tsv" => Self::BotWarfare,
            _ => return None,
        })
    }
}

/// It spares a large level of another format the TOML parser.
fn starts_like_toml(first_line: &str) -> bool {
    first_line.starts_with('[') || (first_line.contains('=') && !first_line.starts_with('<'))
}

fn holds_json_waypoints(text: &str) -> bool {
    let keys = top_level_keys(text);
    let has = |key: &str| keys.contains(key);
    let is_gltf = has("asset") && (has("scenes") || has("nodes") || has("meshes"));
    let is_tiled = has("layers") && has("tilewidth");
    has("waypoints") && !is_gltf && !is_tiled
}
