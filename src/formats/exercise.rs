//! What the targets in `.fuzz/` do with their bytes.

use std::sync::LazyLock;

use super::config::Config;
use super::levels::{archive, read_level};
use super::text;
use super::walk::{LiveReader, WalkReader};
use super::waypoints::foreign::{self, Format, Listing};
use super::waypoints::native::{self, Header, WaypointFile};
use super::waypoints::nexuiz::GameWaypoints;
use crate::geometry::Frame;

static CONFIG: LazyLock<Config> = LazyLock::new(|| Config::read("").expect("the defaults are sound"));

/// Whatever follows the last form feed stands for each file that the level refers to.
pub fn level(bytes: &[u8], extension: &str) {
    let is_text = extension != "bsp" && !bytes.starts_with(b"glTF");
    let (own, other) = bytes
        .split_at(bytes.iter().rposition(|&byte| byte == 0x0c).filter(|_| is_text).unwrap_or(bytes.len()));
    if let Ok(level) = read_level(own, extension, &CONFIG, &|_| Ok(other.get(1..).unwrap_or_default().into()))
    {
        level.faces(&mut |_, _| {});
    }
}

pub fn archive(bytes: &[u8]) {
    [None, Some("a")].into_iter().for_each(|wanted| _ = archive::map_in(bytes, wanted));
}

pub fn walk(bytes: &[u8]) {
    let mut reader = WalkReader::default();
    let mut live_reader = LiveReader::default();
    for line in text::decode(bytes).lines() {
        reader.read(line).ok();
        live_reader.read(line).ok();
    }
    live_reader.finish().ok();
}

pub fn config(bytes: &[u8]) {
    Config::read(&text::decode(bytes)).ok();
}

/// Whatever is read has to be read again once it is written.
pub fn waypoints(bytes: &[u8], extension: &str) {
    let (text, class) = (text::decode(bytes), CONFIG.class("human").expect("it is built in"));
    Format::of(&text);
    let comments = WaypointFile::parse(text.clone()).map(|file| file.comments()).unwrap_or_default();
    let graph = match Format::by_extension(extension).expect("a known format") {
        Format::Toml => WaypointFile::parse(text).and_then(|file| file.graph(Frame::ZUp, &class)).ok(),
        Format::Nexuiz => {
            let (points, links) = text.split_once('\x0c').unwrap_or((&text, ""));
            GameWaypoints::read(points)
                .and_then(|mut all| all.read_links(links).map(|()| all.graph(&class, None)))
                .ok()
        }
        format => {
            Listing::read(format, &text).and_then(Result::ok).map(|listing| listing.graph(Frame::ZUp, &class))
        }
    };
    let Some(graph) =
        graph.filter(|graph| graph.waypoints().all(|waypoint| crate::geometry::is_usable(waypoint.pos)))
    else {
        return;
    };
    let header = Header { fingerprint: Some(0), ..Header::without_level(Frame::ZUp, &class) };
    let own = WaypointFile::parse(native::write(&graph, &header, &comments))
        .and_then(|file| file.graph(Frame::ZUp, &class));
    assert!(
        own.expect("TOML is read back")
            .waypoints()
            .map(|own| &own.props)
            .eq(graph.waypoints().map(|own| &own.props))
    );
    for format in [Format::Json, Format::Torque, Format::BotWarfare] {
        let again = Listing::read(format, &foreign::write(format, &graph, Frame::ZUp, &class).0)
            .expect("it is a listing");
        assert_eq!(
            again.expect("it is read back").graph(Frame::ZUp, &class).link_count(),
            graph.link_count()
        );
    }
}
