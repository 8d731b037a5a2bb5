//! `waypost new`.

use std::path::Path;

use super::Answer;
use super::terminal::{self, print};
use crate::app::Error;
use crate::app::writer::Writer;
use crate::formats::config::DEFAULTS;
use crate::lua::DEFINITIONS;

const FILES: [(&str, &[u8]); 16] = [
    ("maps/depot.gltf", include_bytes!("../../maps/depot.gltf")),
    ("maps/depot.walk", include_bytes!("../../maps/depot.walk")),
    ("waypoints/depot.toml", include_bytes!("../../waypoints/depot.toml")),
    ("scripts/main.lua", include_bytes!("../../scripts/samples/hello.lua")),
    ("scripts/patrol.lua", include_bytes!("../../scripts/samples/patrol.lua")),
    ("scripts/guard.lua", include_bytes!("../../scripts/samples/guard.lua")),
    ("scripts/flags.lua", include_bytes!("../../scripts/samples/flags.lua")),
    ("maps/village.png", include_bytes!("../../maps/village.png")),
    ("config/village.toml", include_bytes!("../../config/village.toml")),
    ("scripts/village.lua", include_bytes!("../../scripts/samples/village.lua")),
    ("maps/stairs.toml", include_bytes!("../../maps/stairs.toml")),
    ("scripts/stairs.lua", include_bytes!("../../scripts/samples/stairs.lua")),
    ("maps/bridge.toml", include_bytes!("../../maps/bridge.toml")),
    ("scripts/armies.lua", include_bytes!("../../scripts/samples/armies.lua")),
    ("scripts/types/waypost.lua", DEFINITIONS.as_bytes()),
    (
        ".luarc.json",
        b"{\n  \"runtime.version\": \"Lua 5.4\",\n  \"workspace.library\": [\"scripts/types\"]\n}\n",
    ),
];

pub fn run(folder: &Path) -> Result<Answer, Error> {
    let config = config();
    let all = FILES.into_iter().chain([("config/waypost.toml", config.as_bytes())]);
    let all: Vec<_> = all.map(|(name, bytes)| (folder.join(name), bytes)).collect();
    if let Some((path, _)) = all.iter().find(|(path, _)| path.exists()) {
        return Err(Error::InvalidRequest(format!(
            "{}: it exists already, so nothing was made; name another folder",
            path.display()
        )));
    }
    let mut writer = Writer::default();
    for (path, bytes) in &all {
        writer.write(path, bytes, |_| false, &mut terminal::console())?;
    }
    print(format!(
        "Made {0}. Try:\n\n  cd {0}\n  waypost run maps/depot.gltf scripts/main.lua\n  waypost repl maps/depot.gltf scripts/patrol.lua\n\n\
         While the second runs, whatever you save takes effect at once.",
        folder.display()
    ));
    Ok(Answer::Yes)
}

/// Every setting, commented out, so that the project follows the defaults until one is changed.
fn config() -> String {
    let line = |line: &str| {
        if line.is_empty() || line.starts_with(['#', '[']) {
            format!("{line}\n")
        } else {
            format!("# {line}\n")
        }
    };
    let own = DEFAULTS.split("\n# For grid maps").next().unwrap_or_default();
    "# Every setting, with its default. To change one, take away its `#`.\n".to_owned()
        + &own.lines().skip(1).map(line).collect::<String>()
}
