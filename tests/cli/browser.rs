//! The viewer's page, driven in Chromium by `tests/browser/`.

use std::path::Path;
use std::process::Command;

use crate::project::{is_installed, shared};

#[test]
fn the_page_works_in_chromium() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let chromium = std::env::var("CHROMIUM").unwrap_or("/usr/bin/chromium".into());
    if is_installed(chromium) && is_installed(root.join("node_modules/playwright-core")) {
        let mut node = Command::new("node");
        node.args([
            "--test",
            "tests/browser/viewer.test.js",
            "tests/browser/telling.test.js",
            "tests/browser/timeline.test.js",
        ])
        .env("WAYPOST", env!("CARGO_BIN_EXE_waypost"));
        let output = node.envs(shared("data/nexuiz").map(|maps| ("NEXUIZ_MAPS", maps))).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
