//! Reading a level from its file, or from inside an archive.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::Console;
use super::error::Error;
use super::files;
use super::sources::Sources;
use crate::formats;
use crate::formats::config::Config;
use crate::formats::levels::archive;
use crate::formats::text::excerpt;
use crate::level::Level;

/// Returns the level and its files. A path may go on into an archive, as `pak0.pak/e1m1` does.
/// A BSP is read by the rules of the `class`'s game.
pub fn read(
    sources: &Sources,
    config: &Config,
    class: Option<&str>,
    console: &mut Console,
) -> Result<(Arc<Level>, Vec<PathBuf>), Error> {
    let file = sources.level.ancestors().find(|part| part.is_file()).unwrap_or(&sources.level);
    read_with(&files::read, file, sources, config, class, console)
}

/// As [`read`], with the level in `file`, and each file's bytes from `read_file`.
pub fn read_with(
    read_file: &dyn Fn(&Path) -> Result<Vec<u8>, Error>,
    file: &Path,
    sources: &Sources,
    config: &Config,
    class: Option<&str>,
    console: &mut Console,
) -> Result<(Arc<Level>, Vec<PathBuf>), Error> {
    let path = sources.level.as_path();
    let inner = path.strip_prefix(file).ok().map(Path::to_string_lossy).filter(|inner| !inner.is_empty());
    let mut name = file.to_owned();
    let mut bytes = read_file(file)?;
    if archive::is_archive(&bytes) {
        let (member, content) =
            archive::extract_map(&bytes, inner.as_deref()).map_err(|error| Error::in_file(file, error))?;
        name = files::with_suffix(file, &format!("/{}", member.escape_debug()));
        bytes = content;
    } else if inner.is_some() {
        let cause = format!("cannot read it: {} is no folder or archive", file.display());
        return Err(Error::bad_file(path, cause));
    }
    let read_from = RefCell::new(vec![file.to_owned()]);
    let read_companion = |name: &str| {
        let path = companion_path(file, name)?;
        read_from.borrow_mut().push(path.clone());
        read_file(&path).map_err(|error| error.to_string())
    };
    let extension = name.extension().unwrap_or_default().to_string_lossy();
    let game = class.and_then(|class| config.class(class).ok()?.game);
    let config = &config.for_level(&name.file_name().unwrap_or_default().to_string_lossy(), game);
    let level = formats::levels::read_level(&bytes, &extension, config, &read_companion)
        .map_err(|error| Error::in_file(&name, error))?;
    if let Some(ambiguity) = &level.ambiguity
        && !sources.is_for_viewing
    {
        return Err(Error::bad_file(&name, ambiguity));
    }
    for warning in level.ambiguity.iter().chain(&level.warnings) {
        console.warn(format!("{}: {warning}", name.display()));
    }
    Ok((Arc::new(level), read_from.take()))
}

/// Finds a file that a level refers to, which must be a plain local file. On Windows, `//` leads to another host.
fn companion_path(level: &Path, name: &str) -> Result<PathBuf, String> {
    let name = name.replace('\\', "/");
    if name.contains("://") || name.starts_with("//") {
        return Err(format!(
            "`{}` is not fetched; put the file beside the level, and refer to it by its name",
            excerpt(&name)
        ));
    }
    let path = level.with_file_name("").join(name);
    if path.exists() && !path.is_file() {
        Err(format!("{}: it is not a plain file", path.display()))
    } else {
        Ok(path)
    }
}
