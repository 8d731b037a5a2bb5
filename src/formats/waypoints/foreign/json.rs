//! The JSON that `convert` writes. Keys that Waypost does not know are kept as props.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Listed, Listing};
use crate::body::{Class, Move};
use crate::formats::flaw::Flaw;
use crate::formats::text::{excerpt, whole_number};
use crate::geometry::{Frame, Vec3, is_usable};
use crate::waypoints::{Graph, Props};

const VERSION: u32 = 1;
const PREFIX: &str = "json.";

#[derive(Deserialize)]
struct File {
    version: Option<f64>,
    class: Option<String>,
    waypoints: Vec<Point>,
    #[serde(default)]
    links: Vec<Edge>,
    #[serde(default)]
    props: Props,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
struct Point {
    #[serde(deserialize_with = "whole_number")]
    id: u32,
    pos: [f64; 3],
    #[serde(default)]
    tags: BTreeSet<String>,
    #[serde(default)]
    props: Props,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
struct Edge {
    #[serde(deserialize_with = "whole_number")]
    from: u32,
    #[serde(deserialize_with = "whole_number")]
    to: u32,
    kind: Option<String>,
    cost: Option<f64>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

fn kept(props: Props, others: Map<String, Value>) -> Props {
    props
        .into_iter()
        .chain(others.into_iter().map(|(key, value)| (format!("{PREFIX}{key}"), value.to_string())))
        .collect()
}

pub fn read(text: &str) -> Result<Listing, Flaw> {
    let file: File = serde_json::from_str(text).map_err(|error| {
        Flaw::at_line(
            error.line(),
            if error.is_eof() { "the file is cut short".into() } else { error.to_string() },
        )
    })?;
    if let Some(version) = file.version.filter(|&version| version != f64::from(VERSION)) {
        return Err(Flaw::at(
            "version",
            format!("it is {version}, but this Waypost reads version {VERSION}"),
        ));
    }
    let mut listing = Listing {
        class: file.class,
        usual_class: "human",
        props: kept(file.props, file.others),
        ..Listing::default()
    };
    for (index, point) in file.waypoints.into_iter().enumerate() {
        let flaw = |cause: String| Flaw::at(format!("waypoints[{index}]"), cause);
        let pos = Some(Vec3::from(point.pos))
            .filter(|&pos| is_usable(pos))
            .ok_or_else(|| flaw("its position is not within ±1e9".into()))?;
        let waypoint = listing.add(point.id, pos).map_err(flaw)?;
        (waypoint.tags, waypoint.props) = (point.tags, kept(point.props, point.others));
    }
    for (index, Edge { from, to, kind, cost, others }) in file.links.into_iter().enumerate() {
        let flaw = |cause: String| Flaw::at(format!("links[{index}]"), cause);
        if cost.is_some_and(|cost| !(0.0..=1e9).contains(&cost)) {
            return Err(flaw("its cost must be from 0 to 1e9 seconds".into()));
        }
        kind.as_deref().map(|kind| Move::of_kind(kind, Vec3::ZERO)).transpose().map_err(flaw)?;
        others.keys().for_each(|key| listing.lose(&format!("the links' `{}`", excerpt(key))));
        listing.link(Listed { ends: [from, to], kind, seconds: cost }).map_err(flaw)?;
    }
    Ok(listing)
}

fn with_props(mut object: Value, props: &Props) -> Value {
    for (key, text) in props {
        let own = key.strip_prefix(PREFIX).filter(|&name| name != "props" && object.get(name).is_none());
        match own.zip(serde_json::from_str(text).ok()) {
            Some((name, value)) => object[name] = value,
            None => object["props"][key] = text.as_str().into(),
        }
    }
    object
}

pub fn write(graph: &Graph, frame: Frame, class: &Class) -> String {
    let waypoints = graph.waypoints().map(|own| {
        with_props(json!({ "id": own.id.0, "pos": frame.outward(own.pos), "tags": own.tags }), &own.props)
    });
    let links = graph.links().map(|(from, to, link)| json!({ "from": from.0, "to": to.0, "kind": link.by.kind(), "cost": link.cost.seconds() }));
    let whole = json!({ "version": VERSION, "class": class.name, "waypoints": Vec::from_iter(waypoints), "links": Vec::from_iter(links) });
    format!("{:#}\n", with_props(whole, &graph.props))
}
