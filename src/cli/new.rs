//! `waypost new`.

use std::path::Path;
use std::process::ExitCode;

use super::terminal::{self, print};
use crate::app::Error;
use crate::app::writer::Writer;
use crate::formats::config::DEFAULTS;
use crate::lua::DEFINITIONS;

const FILES: [(&str, &[u8]); 26] = [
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
    ("maps/pass.toml", include_bytes!("../../maps/pass.toml")),
    ("scripts/siege.lua", include_bytes!("../../scripts/samples/siege.lua")),
    ("scripts/tactics/flee.lua", include_bytes!("../../scripts/tactics/flee.lua")),
    ("scripts/tactics/formations.lua", include_bytes!("../../scripts/tactics/formations.lua")),
    ("scripts/tactics/memory.lua", include_bytes!("../../scripts/tactics/memory.lua")),
    ("scripts/tactics/surround.lua", include_bytes!("../../scripts/tactics/surround.lua")),
    ("maps/harbour.gltf", include_bytes!("../../maps/harbour.gltf")),
    ("config/harbour.toml", include_bytes!("../../config/harbour.toml")),
    ("scripts/harbour.lua", include_bytes!("../../scripts/samples/harbour.lua")),
    ("tests/routes.lua", include_bytes!("../../scripts/samples/tests/routes.lua")),
    ("scripts/types/waypost.lua", DEFINITIONS.as_bytes()),
    (
        ".luarc.json",
        b"{\n  \"runtime.version\": \"Lua 5.4\",\n  \"workspace.library\": [\"scripts/types\"]\n}\n",
    ),
];

pub fn run(folder: &Path) -> Result<ExitCode, Error> {
    let config = config();
    let all = FILES.into_iter().chain([("config/waypost.toml", config.as_bytes())]);
    let all: Vec<_> = all.map(|(name, bytes)| (folder.join(name), bytes)).collect();
    if let Some((path, _)) = all.iter().find(|(path, _)| path.exists()) {
        let reason = "it exists already, so nothing was made; name another folder";
        return Err(Error::InvalidRequest(format!("{}: {reason}", path.display())));
    }
    let mut writer = Writer::default();
    for (path, bytes) in &all {
        writer.write(path, bytes, |_| false, &mut terminal::console())?;
    }
    print(format!(
        "Made {0}. Try:\n\n  cd {0}\n  waypost run maps/depot.gltf scripts/main.lua\n  waypost test maps/depot.gltf tests\n  waypost repl maps/depot.gltf scripts/patrol.lua\n\n\
         While the last runs, whatever you save takes effect at once.",
        folder.display()
    ));
    Ok(ExitCode::SUCCESS)
}

/// Every setting, commented out, so that the project follows the defaults until one is changed.
fn config() -> String {
    let mut text = "# Every setting, with its default. To change one, take away its `#`.\n".to_owned();
    // The first class shows every key, so the other built-in classes and their comments are left out.
    let (settings, _) = DEFAULTS.split_once("[classes.point]").expect("`point` is the second built-in class");
    let (settings, _) = settings.rsplit_once("\n#").expect("it has a comment");
    for line in settings.lines().skip(1) {
        let is_setting = !line.is_empty() && !line.starts_with(['#', '[']);
        text += &format!("{}{line}\n", if is_setting { "# " } else { "" });
    }
    text
}
