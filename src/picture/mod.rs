//! Pictures of a level from above, a panel to a storey, as PNG or SVG.

mod legend;
mod palette;
mod panel;
mod png;
mod scene;
mod storeys;
mod svg;

use std::path::Path;

pub use scene::Colour;

use crate::geometry::{Aabb, Vec2, Vec3};
use crate::waypoints::{Navigator, Route};
use crate::world::World;
use panel::Panel;
use scene::Scene;

/// In pixels.
const WIDTH: f64 = 1400.0;
const TALLEST_PANEL: f64 = 1000.0;
const MARGIN: f64 = 24.0;
const HEADING: f64 = 52.0;
const CAPTION: f64 = 26.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Svg,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, String> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("svg") => Ok(Self::Svg),
            _ => Err(format!("{}: a picture's name must end in .png or .svg", path.display())),
        }
    }
}

/// Something that a script has drawn.
#[derive(Clone, Debug)]
pub struct Mark {
    pub pos: Vec3,
    pub figure: Figure,
    pub colour: Option<Colour>,
    /// The load of the script that drew it, with which it goes.
    pub owner: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Figure {
    Point,
    LineTo(Vec3),
    Text(String),
}

pub struct Subject<'a> {
    pub title: &'a str,
    pub world: &'a World,
    pub navigator: &'a Navigator,
    pub routes: &'a [Route],
    pub trail: &'a [Vec3],
    pub marks: &'a [Mark],
}

pub fn draw(subject: &Subject, format: Format) -> Result<Vec<u8>, String> {
    let scene = compose(subject);
    match format {
        Format::Png => png::render(&scene),
        Format::Svg => Ok(svg::render(&scene).into_bytes()),
    }
}

fn compose(subject: &Subject) -> Scene {
    let Subject { navigator, world, .. } = subject;
    let ground = &navigator.ground;
    // Only floor that something stands on is drawn, which leaves out roofs.
    let places = world.level.places.iter().filter_map(|place| ground.physics.stand(place.pos).ok());
    let waypoints = navigator.graph.waypoints().map(|waypoint| waypoint.pos);
    let seeds: Vec<_> =
        places.chain(waypoints).chain(subject.routes.iter().flat_map(Route::points)).collect();
    let floor: Vec<_> = ground.region(&seeds).into_iter().map(|spot| ground.floors.pos(spot)).collect();

    let extent = if floor.is_empty() {
        world.level.collision.bounds()
    } else {
        Aabb::around(floor.iter().chain(&seeds).copied())
    };
    let extent = extent.grown(Vec3::new(1.5, 1.5, 0.0) * navigator.class().size());
    let storeys = storeys::split(&floor, navigator.class().size());
    let columns = if storeys.len() > 1 && extent.size().x < 2.2 * extent.size().y { 2 } else { 1 };
    let room = Vec2::new((WIDTH - MARGIN) / columns as f64 - MARGIN, TALLEST_PANEL);
    let scale = (room / extent.size().truncate()).min_element();
    let pitch = Vec2::new(room.x, extent.size().y * scale + CAPTION) + MARGIN;

    let bottom = HEADING + pitch.y * storeys.len().div_ceil(columns) as f64;
    let mut scene = Scene::new(Vec2::new(WIDTH, bottom + legend::HEIGHT));
    let graph = &navigator.graph;
    let heading = format!(
        "{}: {} waypoints, {} links, class {}",
        subject.title,
        graph.len(),
        graph.link_count(),
        navigator.class().name
    );
    scene.text(Vec2::new(MARGIN, 34.0), &heading, 20.0, palette::INK);
    for (index, heights) in storeys.into_iter().enumerate() {
        let corner = Vec2::new(MARGIN, HEADING + CAPTION)
            + pitch * Vec2::new((index % columns) as f64, (index / columns) as f64);
        let inset = Vec2::X * (room.x - extent.size().x * scale) / 2.0;
        Panel { subject, extent, heights, scale, corner: corner + inset }.draw(&floor, &mut scene);
    }
    legend::draw(subject, Vec2::new(MARGIN, bottom + 10.0), scale, &mut scene);
    scene
}
