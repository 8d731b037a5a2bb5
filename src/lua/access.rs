//! Which files a script may touch: the files in its project, and in the folders that the config grants.

use std::path::{Component, Path, PathBuf};

use crate::app::files::{is_same_file, real_path};
use crate::app::{DEFAULT_CONFIG, Session};

#[derive(Clone, Copy, PartialEq)]
pub enum AccessMode {
    Read,
    Write,
}

pub struct Access {
    roots: Vec<PathBuf>,
    /// A script that could write these could grant itself anything.
    configs: Vec<PathBuf>,
}

impl Access {
    pub fn new(session: &Session, script: Option<&Path>) -> Self {
        let granted =
            session.config.scripts.folders.iter().map(|folder| session.sources.beside_config(folder));
        let script_folder = script.map(|script| script.with_file_name("."));
        let roots = session.sources.in_project(".").into_iter().chain(script_folder).chain(granted);
        let configs =
            session.sources.config.clone().into_iter().chain(session.sources.in_project(DEFAULT_CONFIG));
        Self {
            roots: roots.filter_map(|root| real_path(&root)).collect(),
            configs: configs.filter_map(|path| real_path(&path)).collect(),
        }
    }

    /// Without regard to case, which most of Windows' and macOS's drives ignore. The config may not exist yet.
    fn is_config(&self, real: &Path) -> bool {
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        self.configs.iter().any(|config| folded(config) == folded(real) || is_same_file(config, real))
    }

    pub fn check(&self, path: &Path, mode: AccessMode) -> Result<(), String> {
        let refuse = |reason: &str| Err(format!("{}: {reason}", path.display()));
        if cfg!(windows) && has_special_name(path) {
            return refuse("on Windows, that is no plain file's name");
        }
        let Some(real) = real_path(path) else { return refuse("no such file") };
        let is_hidden = |inner: &Path| inner.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let mut within = self.roots.iter().filter_map(|root| real.strip_prefix(root).ok()).peekable();
        if within.peek().is_none() {
            refuse("it is outside the project; `scripts.folders` in the config can allow it")
        } else if real.exists() && !real.is_file() {
            refuse("it is not a plain file")
        } else if mode == AccessMode::Write && (self.is_config(&real) || within.all(is_hidden)) {
            refuse("a script may not change the config or a hidden file")
        } else {
            Ok(())
        }
    }
}

/// Windows drops a name's last dots and spaces, and takes a colon to lead into a file, and some names for devices.
fn has_special_name(path: &Path) -> bool {
    path.components().any(|part| {
        let Component::Normal(name) = part else { return false };
        let name = name.to_string_lossy().to_uppercase();
        let stem = name.split('.').next().unwrap_or_default().trim_end();
        let is_port = stem
            .strip_prefix("COM")
            .or(stem.strip_prefix("LPT"))
            .is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric));
        let is_device = is_port || ["CON", "CONIN$", "CONOUT$", "PRN", "AUX", "NUL"].contains(&stem);
        is_device || name.contains(':') || name.ends_with(['.', ' '])
    })
}
