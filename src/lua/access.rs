//! Which files a script may touch: the files in its project, and in the folders that the config grants.

use std::path::{Path, PathBuf};

use crate::app::files::real_path;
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

    pub fn check(&self, path: &Path, mode: AccessMode) -> Result<(), String> {
        let refuse = |reason: &str| Err(format!("{}: {reason}", path.display()));
        let Some(real) = real_path(path) else { return refuse("no such file") };
        let is_hidden = |inner: &Path| inner.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let mut within = self.roots.iter().filter_map(|root| real.strip_prefix(root).ok()).peekable();
        if within.peek().is_none() {
            refuse("it is outside the project; `scripts.folders` in the config can allow it")
        } else if real.exists() && !real.is_file() {
            refuse("it is not a plain file")
        } else if mode == AccessMode::Write && (self.configs.contains(&real) || within.all(is_hidden)) {
            refuse("a script may not change the config or a hidden file")
        } else {
            Ok(())
        }
    }
}
