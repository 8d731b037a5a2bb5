//! The bodies of the fuzz targets in `.fuzz/`. A reader may refuse its bytes, but must not panic.

use std::sync::LazyLock;

use super::config::Config;
use super::levels::detect::LevelFormat;
use super::levels::{archive, read_level};
use super::text;
use super::walk::{LiveReader, WalkReader};
use super::waypoints::native::{self, Header, WaypointFile};
use super::waypoints::nexuiz::GameWaypoints;
use super::waypoints::third_party::{self, WaypointFormat};
use super::waypoints::yapb::{Export, MapFile, NodeFormat};
use crate::body::Class;
use crate::geometry::{Frame, is_valid_position};
use crate::trace::group_problems;
use crate::waypoints::Graph;

static CONFIG: LazyLock<Config> = LazyLock::new(|| Config::read("").expect("the defaults are sound"));

/// In a text level, whatever follows the last form feed stands for each file that the level refers to.
pub fn level(bytes: &[u8], extension: &str) {
    let is_text = LevelFormat::by_magic_number(bytes).is_none();
    let (main, companion) = match bytes.iter().rposition(|&byte| byte == 0x0c) {
        Some(form_feed) if is_text => (&bytes[..form_feed], &bytes[form_feed + 1..]),
        _ => (bytes, &[][..]),
    };
    if let Ok(level) = read_level(main, extension, &CONFIG, &|_| Ok(companion.into())) {
        level.faces(&mut |_, _| {});
    }
}

pub fn archive(bytes: &[u8]) {
    archive::extract_map(bytes, None).ok();
    archive::extract_map(bytes, Some("a")).ok();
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

pub fn trace(bytes: &[u8]) {
    let Ok(trace) = super::trace::read(bytes) else { return };
    for group in group_problems(&trace) {
        group.json(&trace);
    }
    for track in trace.bots() {
        trace.moment(track, trace.end).describe();
    }
}

pub fn config(bytes: &[u8]) {
    Config::read(&text::decode(bytes)).ok();
}

/// Any graph that is read must survive being written and read again, in each format.
pub fn waypoints(bytes: &[u8], extension: &str) {
    let text = text::decode(bytes);
    let class = CONFIG.class("human").expect("it is built in");
    WaypointFormat::detect(&text);
    let comments = WaypointFile::parse(text.clone()).map(|file| file.comments()).unwrap_or_default();
    let format = WaypointFormat::by_extension(extension).expect("a known format");
    let Some(graph) = read_graph(format, text, &class) else { return };
    if !graph.waypoints().all(|waypoint| is_valid_position(waypoint.pos)) {
        return;
    }
    let header = Header { fingerprint: Some(0), ..Header::without_level(Frame::ZUp, &class) };
    let text = native::write(&graph, &header, &comments);
    let copy = read_graph(WaypointFormat::Toml, text, &class).expect("TOML is read back");
    assert!(copy.waypoints().map(|copy| &copy.props).eq(graph.waypoints().map(|original| &original.props)));
    for format in [WaypointFormat::Json, WaypointFormat::Torque, WaypointFormat::BotWarfare] {
        let (text, _) = third_party::write(format, &graph, Frame::ZUp, &class);
        let copy = read_graph(format, text, &class).expect("it is read back");
        assert_eq!(copy.link_count(), graph.link_count());
    }
}

/// Any file of YaPB's or POD-Bot's that is read must make a graph. If that can be written, it must be read back.
pub fn nodes(bytes: &[u8], extension: &str) {
    let format = NodeFormat::by_extension(extension).expect("a known format");
    let Ok(file) = format.read(bytes) else { return };
    file.flaws();
    let graph = file.graph(&CONFIG.class("cstrike").expect("it is built in"), None);
    let export = Export::new(&graph, None, format).and_then(|it| it.finish(&graph, None, MapFile::default()));
    if let Ok((written, _)) = export {
        let copy = format.read(&format.write(&written)).expect("it is read back");
        assert_eq!(copy.nodes.len(), written.nodes.len());
    }
}

/// For Nexuiz, a form feed parts the waypoint file from its file of links.
fn read_graph(format: WaypointFormat, text: String, class: &Class) -> Option<Graph> {
    match format {
        WaypointFormat::Toml => WaypointFile::parse(text).ok()?.graph(Frame::ZUp, class).ok(),
        WaypointFormat::Nexuiz => {
            let (points, links) = text.split_once('\x0c').unwrap_or((&text, ""));
            let mut waypoints = GameWaypoints::read(points).ok()?;
            waypoints.read_links(links).ok()?;
            Some(waypoints.graph(class, None))
        }
        _ => Some(format.read(&text).ok()??.graph(Frame::ZUp, class)),
    }
}
