//! `waypoints`: the graph and its files.

use std::path::PathBuf;

use mlua::{MultiValue, Result};

use super::Binding;
use crate::app::Error;
use crate::lua::access::Mode;
use crate::lua::call::Call;

pub const FUNCTIONS: &[Binding] = &[("save", save), ("load", load), ("restore", restore)];

/// The path that a call may start with, and the index of its options.
fn leading_path(call: &Call, mode: Mode) -> Result<(std::result::Result<Option<PathBuf>, Error>, usize)> {
    let first = call.arg(0, "path");
    Ok(if first.value.is_table() {
        (Ok(None), 0)
    } else {
        (first.optional(|path| path.path(mode))?.transpose(), 1)
    })
}

fn save(call: &Call) -> Result<MultiValue> {
    let (path, index) = leading_path(call, Mode::Write)?;
    let options = call.options(index, &["class", "soon"])?;
    let class = options.class()?;
    if options.flag("soon", false)? && matches!(path, Ok(None)) {
        call.session().save_soon(class);
        return call.give(true);
    }
    let saved = path.and_then(|path| match path {
        Some(path) => call.session().save_as(class, &path),
        None => call.session().save(class),
    });
    call.write_outcome(saved)
}

fn load(call: &Call) -> Result<MultiValue> {
    let (path, index) = leading_path(call, Mode::Read)?;
    let class = call.class(index)?;
    call.file_outcome(path.and_then(|path| call.session().load(class, path.as_deref())))
}

fn restore(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    let restored = call.session().restore(class);
    call.file_outcome(restored)
}
