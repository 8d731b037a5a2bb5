//! Things to draw, and the messages that carry them.
//!
//! A message is the length of its JSON header, that header, and a body of little-endian numbers.

use std::collections::BTreeMap;

use axum::body::Bytes;
use glam::{DAffine3, DMat4};
use serde::Serialize;
use serde_json::{Value, json};

use super::request::Topic;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::picture::{Color, palette};

/// Marks may have any colour, and each colour costs the page a draw call.
const MAX_PARTS: usize = 512;

/// The page's axes: Z up, y running north, and the origin in the level, where single precision is fine enough.
#[derive(Clone, Copy, Default)]
pub struct Axes {
    origin: Vec3,
    signs: Vec3,
}

impl Axes {
    pub fn new(level: &Level) -> Self {
        let signs = Vec3::ONE.with_y(if level.is_y_down { -1.0 } else { 1.0 });
        Self { origin: level.collision.bounds().center().round(), signs }
    }

    pub fn to_page(self, pos: Vec3) -> [f32; 3] {
        self.turn(pos - self.origin).as_vec3().to_array()
    }

    pub fn to_world(self, point: Vec3) -> Vec3 {
        self.turn(point) + self.origin
    }

    /// A transform of the world as one of the page, column by column.
    pub fn matrix(self, transform: DAffine3) -> [f32; 16] {
        let to_world = DAffine3::from_translation(self.origin) * DAffine3::from_scale(self.signs);
        DMat4::from(to_world.inverse() * transform * to_world).as_mat4().to_cols_array()
    }

    /// Converts a direction to the page's axes, or back.
    pub fn turn(self, direction: Vec3) -> Vec3 {
        direction * self.signs
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    // Triangles. A lid lies at the slice, and a tint on the floor.
    Solid,
    OneSided,
    Lid,
    Translucent,
    Tint,
    // Pairs of points.
    ThinLine,
    Line,
    Arrow,
    Ribbon,
    // Points.
    Dot,
    Disc,
    Square,
    Diamond,
    Cross,
    Triangle,
}

/// How shapes are drawn. A pen with a name is in the legend, where it can be switched off.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pen {
    pub style: Style,
    pub name: &'static str,
    pub color: Color,
    /// The index of the door or lift that the shapes move with.
    pub mover: Option<usize>,
}

impl Style {
    pub const fn pen(self, name: &'static str, color: Color) -> Pen {
        Pen { style: self, name, color, mover: None }
    }
}

pub struct DrawList {
    pub axes: Axes,
    parts: BTreeMap<Pen, Vec<[f32; 3]>>,
    labels: Vec<Value>,
}

impl DrawList {
    pub fn new(axes: Axes) -> Self {
        Self { axes, parts: BTreeMap::new(), labels: Vec::new() }
    }

    pub fn add(&mut self, pen: Pen, points: impl IntoIterator<Item = Vec3>) {
        let is_one_too_many =
            self.parts.len() >= MAX_PARTS && !self.parts.contains_key(&pen) && pen.mover.is_none();
        let pen = if is_one_too_many { Pen { color: palette::MARK, ..pen } } else { pen };
        self.parts.entry(pen).or_default().extend(points.into_iter().map(|pos| self.axes.to_page(pos)));
    }

    pub fn polygon(&mut self, pen: Pen, corners: &[Vec3]) {
        self.add(pen, corners.windows(2).skip(1).flat_map(|pair| [corners[0], pair[0], pair[1]]));
    }

    pub fn path(&mut self, pen: Pen, points: &[Vec3]) {
        self.add(pen, points.windows(2).flatten().copied());
    }

    pub fn label(&mut self, pos: Vec3, text: &str, color: Color) {
        self.labels.push(json!({ "pos": self.axes.to_page(pos), "text": text, "color": color.to_hex() }));
    }

    pub fn message(self, topic: Topic, data: Value) -> Bytes {
        let parts = self.parts.iter().filter(|(_, points)| !points.is_empty()).map(|(pen, points)| {
            json!({
                "style": pen.style,
                "name": pen.name,
                "color": pen.color.to_hex(),
                "mover": pen.mover,
                "count": points.len(),
            })
        });
        let parts: Value = parts.collect();
        let header = json!({ "topic": topic, "data": data, "parts": parts, "labels": self.labels });
        let numbers = self.parts.values().flatten().flatten();
        pack(&header, &numbers.flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>())
    }
}

pub fn pack(header: &Value, body: &[u8]) -> Bytes {
    let mut header = header.to_string().into_bytes();
    header.resize(header.len().next_multiple_of(4), b' ');
    [&(header.len() as u32).to_le_bytes()[..], &header, body].concat().into()
}
