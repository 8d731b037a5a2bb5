//! `waypost new`.

use std::path::Path;

use super::{Answer, print};
use crate::formats::config::DEFAULTS;
use crate::lua::DEFINITIONS;
use crate::session::{BadInput, files};

const FILES: [(&str, &str); 9] = [
    ("maps/depot.gltf", include_str!("../../maps/depot.gltf")),
    ("maps/depot.walk", include_str!("../../maps/depot.walk")),
    ("waypoints/depot.toml", include_str!("../../waypoints/depot.toml")),
    ("scripts/main.lua", include_str!("../../scripts/samples/hello.lua")),
    ("scripts/patrol.lua", include_str!("../../scripts/samples/patrol.lua")),
    ("scripts/guard.lua", include_str!("../../scripts/samples/guard.lua")),
    ("scripts/flags.lua", include_str!("../../scripts/samples/flags.lua")),
    ("scripts/types/waypost.lua", DEFINITIONS),
    (
        ".luarc.json",
        "{\n  \"runtime.version\": \"Lua 5.4\",\n  \"workspace.library\": [\"scripts/types\"]\n}\n",
    ),
];

pub fn run(folder: &Path) -> Result<Answer, BadInput> {
    let config = config();
    let all = FILES.into_iter().chain([("config/waypost.toml", config.as_str())]);
    let all: Vec<_> = all.map(|(name, text)| (folder.join(name), text)).collect();
    if let Some((path, _)) = all.iter().find(|(path, _)| path.exists()) {
        return Err(BadInput(format!(
            "{}: it exists already, so nothing was made; name another folder",
            path.display()
        )));
    }
    all.iter().try_for_each(|(path, text)| files::write(path, text.as_bytes()))?;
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
