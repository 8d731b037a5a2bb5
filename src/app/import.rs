//! A waypoint file that is another program's. It is only ever read.

use std::path::Path;

use super::console::Console;
use super::error::Error;
use super::files;
use crate::body::{Class, Physics};
use crate::formats::waypoints::foreign::{FileFlaw, Format, Listing};
use crate::formats::waypoints::nexuiz::{GameWaypoints, LINK_FILES};
use crate::geometry::Frame;
use crate::waypoints::Graph;

pub enum Import {
    Game(GameWaypoints),
    Listed(Listing),
}

impl Import {
    /// `None` for one of Waypost's own, or what may be meant as one.
    pub fn read(path: &Path, text: &str) -> Result<Option<Self>, Error> {
        let format = Format::of(text).or_else(|| format_by_name(path)).unwrap_or(Format::Toml);
        let in_file = |path: &Path, flaw| Error::in_file(path, flaw);
        if format != Format::Nexuiz {
            return Listing::read(format, text)
                .map(|listing| listing.map(Self::Listed).map_err(|flaw| in_file(path, flaw)))
                .transpose();
        }
        let mut all = GameWaypoints::read(text).map_err(|flaw| in_file(path, flaw))?;
        for path in
            LINK_FILES.map(|ending| files::with_ending(path, ending)).iter().filter(|path| path.exists())
        {
            all.read_links(&files::read_text(path)?).map_err(|flaw| in_file(path, flaw))?;
        }
        Ok(Some(Self::Game(all)))
    }

    pub fn class(&self) -> Option<&str> {
        match self {
            Self::Game(files) => Some(files.game.name()),
            Self::Listed(listing) => listing.class.as_deref(),
        }
    }

    /// For when neither it nor a level says.
    pub fn usual_class(&self) -> &'static str {
        match self {
            Self::Game(files) => files.game.name(),
            Self::Listed(listing) => listing.usual_class,
        }
    }

    pub fn has_links(&self) -> bool {
        !matches!(self, Self::Game(files) if !files.has_links())
    }

    /// What is wrong with a file that its game loads all the same, in order of line.
    pub fn flaws(&self) -> Vec<FileFlaw> {
        match self {
            Self::Game(_) => Vec::new(),
            Self::Listed(listing) => listing.flaws.clone(),
        }
    }

    pub fn graph(&self, class: &Class, physics: Option<&Physics>, console: &mut Console) -> Graph {
        match &self.flaws()[..] {
            [] => {}
            [only] => console.warn(format!("the waypoint file has a flaw: {only}")),
            all @ [first, ..] => console.warn(format!(
                "the waypoint file has {} flaws, from line {} on; `waypost check` lists them",
                all.len(),
                first.line
            )),
        }
        match self {
            Self::Game(files) => files.graph(class, physics),
            Self::Listed(listing) => {
                listing.losses.iter().for_each(|loss| console.warn(format!("left out: {loss}")));
                listing.graph(physics.map_or(Frame::ZUp, |physics| physics.level.frame), class)
            }
        }
    }
}

pub fn format_by_name(path: &Path) -> Option<Format> {
    Format::by_extension(path.extension()?.to_str()?)
}

/// By its extension, or by its content where a level may have that extension too.
pub fn holds_waypoints(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    if format_by_name(path).is_some_and(|format| !matches!(format, Format::Toml | Format::Json)) {
        return true;
    }
    let is_text = |bytes: &Vec<u8>| {
        encoding_rs::Encoding::for_bom(bytes).is_some() || !bytes.iter().take(512).any(|&byte| byte == 0)
    };
    files::read(path)
        .ok()
        .filter(is_text)
        .is_some_and(|bytes| Format::of(&crate::formats::text::decode(&bytes)).is_some())
}
