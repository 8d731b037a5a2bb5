//! A 2D room, as TOML: zones drawn as polygons, and the transitions between them.

use std::ops::RangeInclusive;

use serde::Deserialize;
use toml::Spanned;

use crate::formats::error::{ParseError, suggestion};
use crate::formats::limits::{MAX_CORNERS, MAX_ZONES};
use crate::geometry::{Aabb, CellGrid, Polygon, PolygonError, Vec2, is_valid_position, round_for_display};
use crate::level::{FlatTiles, Level, Place, Room, RoomError, ZoneShape, with_unique_names};

const VERSION: u32 = 1;
/// Over all the zones, each of which is counted as the size of the whole room.
const MAX_CELLS: f64 = 1e8;
const CELL_SIZES: RangeInclusive<f64> = 0.001..=1e6;

type Outline = Spanned<Vec<[f64; 2]>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RoomFile<'a> {
    version: Option<Spanned<u32>>,
    cell: Option<Spanned<f64>>,
    #[serde(default)]
    zones: Vec<ZoneEntry>,
    #[serde(default)]
    transitions: Vec<TransitionEntry>,
    #[serde(default)]
    places: Vec<PlaceEntry>,
    #[serde(skip)]
    text: &'a str,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ZoneEntry {
    name: Spanned<String>,
    outline: Outline,
    #[serde(default)]
    holes: Vec<Outline>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TransitionEntry {
    between: [Spanned<String>; 2],
    outline: Outline,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlaceEntry {
    name: String,
    kind: Option<String>,
    pos: Spanned<[f64; 2]>,
    zone: Option<Spanned<String>>,
    team: Option<String>,
}

pub fn read(text: &str) -> Result<Level, ParseError> {
    let file: RoomFile = toml::from_str(text).map_err(|error| ParseError::from_toml(text, &error))?;
    let file = RoomFile { text, ..file };
    if let Some(version) = &file.version
        && *version.get_ref() != VERSION
    {
        let cause = format!("this Waypost reads rooms of version {VERSION}, not {version}");
        return Err(file.error_at(version, cause));
    }
    if !(1..=MAX_ZONES).contains(&file.zones.len()) {
        return Err(ParseError::new(format!(
            "a room needs from 1 to {MAX_ZONES} [[zones]], each with a `name` and an `outline`"
        )));
    }
    let zone_shapes =
        (0..file.zones.len()).map(|index| file.zone_shape(index)).collect::<Result<Vec<_>, _>>()?;
    let transitions =
        file.transitions.iter().map(|entry| file.transition(entry)).collect::<Result<Vec<_>, _>>()?;
    let outlines =
        zone_shapes.iter().map(|shape| &shape.outline).chain(transitions.iter().map(|(_, outline)| outline));
    let cells = file.cells(outlines)?;
    let room = Room::new(cells, zone_shapes, &transitions).map_err(|error| file.room_error(error))?;
    let places = file.places.iter().map(|entry| file.place(entry, &room)).collect::<Result<_, _>>()?;
    let level = Level::new(FlatTiles::new(cells.origin, cells.cell_size, room.whole_floor()), "point");
    Ok(Level { places: with_unique_names(places), room: Some(room), has_fixed_navcells: true, ..level })
}

impl RoomFile<'_> {
    fn error_at<T>(&self, at: &Spanned<T>, cause: String) -> ParseError {
        ParseError::at_offset(self.text, at.span().start, cause)
    }

    fn zone_index(&self, name: &Spanned<String>) -> Result<usize, ParseError> {
        let names = || self.zones.iter().map(|zone| zone.name.get_ref().as_str());
        let unknown = || {
            self.error_at(name, format!("no zone is named `{name}`; {}", suggestion(name.get_ref(), names())))
        };
        names().position(|known| known == name.get_ref()).ok_or_else(unknown)
    }

    fn polygon(&self, outline: &Outline, what: &str) -> Result<Polygon, ParseError> {
        let corners: Vec<_> = outline.get_ref().iter().map(|&corner| Vec2::from(corner)).collect();
        let show =
            |side: [Vec2; 2]| format!("({}, {}) to ({}, {})", side[0].x, side[0].y, side[1].x, side[1].y);
        let cause = if corners.len() > MAX_CORNERS {
            format!("has more than {MAX_CORNERS} corners")
        } else if !corners.iter().all(|corner| is_valid_position(corner.extend(0.0))) {
            "has a corner that is not a finite number within ±1e9".into()
        } else {
            match Polygon::new(corners) {
                Ok(polygon) => return Ok(polygon),
                Err(PolygonError::TooFewCorners) => "needs at least three corners".into(),
                Err(PolygonError::SelfIntersection(a, b)) => {
                    format!("crosses itself: the side from {} meets the side from {}", show(a), show(b))
                }
            }
        };
        Err(self.error_at(outline, format!("{what} {cause}")))
    }

    fn zone_shape(&self, index: usize) -> Result<ZoneShape, ParseError> {
        let ZoneEntry { name, outline, holes } = &self.zones[index];
        if self.zone_index(name)? != index {
            return Err(self.error_at(name, format!("two zones are named `{name}`")));
        }
        let hole = |hole| self.polygon(hole, &format!("a hole in the zone `{name}`"));
        Ok(ZoneShape {
            name: name.get_ref().clone(),
            outline: self.polygon(outline, &format!("the outline of the zone `{name}`"))?,
            holes: holes.iter().map(hole).collect::<Result<_, _>>()?,
        })
    }

    /// The indices of the two zones that a transition joins, and its outline.
    fn transition(&self, entry: &TransitionEntry) -> Result<([usize; 2], Polygon), ParseError> {
        let [a, b] = &entry.between;
        if a == b {
            return Err(self.error_at(a, format!("a transition joins two zones, but this names `{a}` twice")));
        }
        let zones = [self.zone_index(a)?, self.zone_index(b)?];
        Ok((zones, self.polygon(&entry.outline, &format!("the transition between `{a}` and `{b}`"))?))
    }

    /// The grid that covers all the outlines.
    fn cells<'a>(&self, outlines: impl Iterator<Item = &'a Polygon>) -> Result<CellGrid, ParseError> {
        let side = self.cell.as_ref().map_or(1.0, |cell| *cell.get_ref());
        let fail = |cause: String| match &self.cell {
            Some(cell) => Err(self.error_at(cell, cause)),
            None => Err(ParseError::new(cause)),
        };
        if !CELL_SIZES.contains(&side) {
            return fail(format!("`cell` must be from 0.001 to 1000000, but is {side}"));
        }
        let bounds = Aabb::from_points(outlines.flat_map(Polygon::corners).map(|corner| corner.extend(0.0)));
        let first = (bounds.min.truncate() / side).floor();
        let size = (bounds.max.truncate() / side).ceil() - first;
        let excess = size.element_product() * self.zones.len().max(4) as f64 / MAX_CELLS;
        if excess > 1.0 {
            // The size that is advised has some slack, so that it still fits once it is rounded.
            let min_side =
                round_for_display(side * excess.sqrt().max(excess / size.min_element()) * 1.05 + 0.005);
            return fail(format!(
                "the room is {} by {} cells, which is too many: set `cell` to at least {min_side}",
                size.x, size.y
            ));
        }
        Ok(CellGrid { origin: first * side, cell_size: side, size: size.as_ivec2() })
    }

    fn room_error(&self, error: RoomError) -> ParseError {
        let name = |zone: usize| &self.zones[zone].name;
        match error {
            RoomError::EmptyZone(zone) => {
                let zone = name(zone);
                self.error_at(
                    zone,
                    format!("the zone `{zone}` has no floor: it is all hole, or thinner than `cell`"),
                )
            }
            RoomError::StrayTransition(transition, zone) => {
                let outline = &self.transitions[transition].outline;
                self.error_at(outline, format!("this transition never meets the zone `{}`", name(zone)))
            }
            RoomError::DisconnectedZone(zone) => {
                let advice = "let one end a little way inside another, or declare [[transitions]]";
                let cause = format!("the zones `{}` and `{}` never meet: {advice}", name(0), name(zone));
                self.error_at(name(zone), cause)
            }
        }
    }

    fn place(&self, entry: &PlaceEntry, room: &Room) -> Result<Place, ParseError> {
        let pos = Vec2::from(*entry.pos.get_ref());
        let zone = entry.zone.as_ref().map(|name| self.zone_index(name)).transpose()?;
        if !is_valid_position(pos.extend(0.0))
            || zone.is_some_and(|zone| !room.floors[zone].get(room.cells.cell_at(pos)))
        {
            let zone = entry.zone.as_ref().map_or("the room".into(), |name| format!("the zone `{name}`"));
            return Err(self.error_at(&entry.pos, format!("the place `{}` is outside {zone}", entry.name)));
        }
        Ok(Place {
            name: entry.name.clone(),
            kind: entry.kind.clone().unwrap_or_else(|| "place".into()),
            pos: pos.extend(0.0),
            shape: None,
            zone: zone.map(|zone| zone as u32),
            team: entry.team.clone(),
            props: serde_json::Map::new(),
        })
    }
}
