//! Writing a waypoint file.

use std::collections::BTreeSet;

use super::comments::{Anchor, Comments};
use super::header::{Header, LevelLine, VERSION, hash_text};
use super::stamp::row_stamp;
use crate::body::Move;
use crate::geometry::Frame;
use crate::waypoints::{Graph, Link, LinkOrigin, Props, Waypoint, WaypointId};

pub fn write(graph: &Graph, header: &Header, comments: &Comments) -> String {
    let mut text = String::new();
    let keys = [
        ("version", Some(VERSION.to_string())),
        ("class", Some(quoted(&header.class.name))),
        ("level", header.level.as_ref().map(write_level)),
        ("fingerprint", header.fingerprint.map(|hash| quoted(&hash_text(hash)))),
        ("last_id", Some(graph.last_id().to_string())),
        ("props", write_props(&graph.props)),
        ("deleted", write_deleted(graph, header.frame)),
    ];
    for (key, value) in keys {
        let line = value.map(|value| format!("{key} = {value}"));
        comments.write(&mut text, &Anchor::Key(key.into()), line.as_deref());
    }
    text.push('\n');
    comments.write(&mut text, &Anchor::Key("waypoints".into()), Some("waypoints = ["));
    for id in graph.ids().into_iter().chain(comments.ids()).collect::<BTreeSet<_>>() {
        let row = match graph.get(id) {
            Some(waypoint) => format!("  {},", write_waypoint(graph, waypoint, header)),
            None => format!("  # Waypoint {id} has been removed."),
        };
        comments.write(&mut text, &Anchor::Row(id), Some(&row));
    }
    comments.write(&mut text, &Anchor::ListEnd, Some("]"));
    if comments.has(&Anchor::FileEnd) {
        text.push('\n');
        comments.write(&mut text, &Anchor::FileEnd, None);
    }
    text
}

/// A whole waypoint file, which also says how the `saved` graph differs. So the edits can be told
/// apart and merged, whatever is saved meanwhile.
pub fn write_unsaved(graph: &Graph, saved: &Graph, header: &Header) -> String {
    let changes = saved.diff(graph);
    let starts = changes.links.iter().map(|&(from, _)| from);
    let mut added = Vec::new();
    let mut rows = String::new();
    for id in changes.waypoints.iter().copied().chain(starts).collect::<BTreeSet<_>>() {
        match saved.get(id) {
            Some(waypoint) => rows += &format!("  {},\n", write_waypoint(saved, waypoint, header)),
            None => added.push(id.to_string()),
        }
    }
    let props = write_props(&saved.props).map(|props| format!("props = {props}\n")).unwrap_or_default();
    let deleted =
        write_deleted(saved, header.frame).map(|list| format!("deleted = {list}\n")).unwrap_or_default();
    format!(
        "{}\n[before]\nlast_id = {}\n{props}{deleted}added = [{}]\nrows = [\n{rows}]\n",
        write(graph, header, &Comments::default()),
        saved.last_id(),
        added.join(", ")
    )
}

fn write_deleted(graph: &Graph, frame: Frame) -> Option<String> {
    let spots: Vec<_> = graph.deleted().iter().map(|spot| frame.to_external(spot.pos())).collect();
    (!spots.is_empty()).then(|| format!("{spots:?}"))
}

fn write_level(level: &LevelLine) -> String {
    let field = |key: &str, value: &Option<String>| Some(format!("{key} = {}", quoted(value.as_ref()?)));
    inline_table([field("path", &level.path), field("hash", &level.hash)])
}

fn write_waypoint(graph: &Graph, waypoint: &Waypoint, header: &Header) -> String {
    let Header { frame, class, .. } = *header;
    let list = |key: &str, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("{key} = [{}]", items.join(", ")))
    };
    let links = graph.open_and_closed_links_from(waypoint.id).into_iter().map(|(to, link)| {
        write_link(to, link, Link::walk(class, waypoint.pos, graph.pos(to), LinkOrigin::Found), frame)
    });
    let unlinked = waypoint.unlinked.iter().filter(|&&id| graph.get(id).is_some());
    inline_table([
        Some(format!("id = {}", waypoint.id)),
        Some(format!("pos = {:?}", frame.to_external(waypoint.pos))),
        waypoint.by_hand.then(|| "hand = true".into()),
        list("tags", waypoint.tags.iter().map(|tag| quoted(tag)).collect()),
        list("links", links.collect()),
        list("unlinked", unlinked.map(WaypointId::to_string).collect()),
        write_props(&waypoint.props).map(|props| format!("props = {props}")),
        header.fingerprint.map(|_| format!("proof = \"{}\"", row_stamp(graph, waypoint.id, frame))),
    ])
}

/// A link, with only the keys in which it differs from a `plain` walk.
fn write_link(to: WaypointId, link: Link, plain: Link, frame: Frame) -> String {
    if link == plain {
        return to.to_string();
    }
    let kind_key = if Move::KINDS.contains(&link.movement.kind()) { "kind" } else { "custom" };
    inline_table([
        Some(format!("to = {to}")),
        (link.movement != plain.movement).then(|| format!("{kind_key} = {}", quoted(link.movement.kind()))),
        (link.cost != plain.cost).then(|| format!("cost = {:?}", link.cost.seconds())),
        link.movement.run_up().map(|run_up| format!("run_up = {run_up:?}")),
        link.movement.tucks().then(|| "crouch = true".into()),
        link.movement.aim_point().map(|via| format!("via = {:?}", frame.to_external(via))),
        link.movement.coast().map(|coast| format!("coast = {coast:?}")),
        (link.movement.speed_share() != 1.0).then(|| format!("pace = {:?}", link.movement.speed_share())),
        (link.origin == LinkOrigin::Hand).then(|| "hand = true".into()),
        (link.origin == LinkOrigin::Forced).then(|| "forced = true".into()),
        (link.origin == LinkOrigin::Unproved).then(|| "unproved = true".into()),
        link.is_closed.then(|| "closed = true".into()),
    ])
}

fn write_props(props: &Props) -> Option<String> {
    let key = |key: &String| {
        let is_bare = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if is_bare { key.clone() } else { quoted(key) }
    };
    let fields = props.iter().map(|(name, value)| Some(format!("{} = {}", key(name), quoted(value))));
    (!props.is_empty()).then(|| inline_table(fields))
}

fn inline_table(fields: impl IntoIterator<Item = Option<String>>) -> String {
    format!("{{ {} }}", fields.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// JSON's escapes are TOML's, and keep the string on one line. TOML also forbids a bare DEL.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
