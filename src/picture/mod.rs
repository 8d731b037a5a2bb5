//! Pictures of a level from above, a panel to a storey, as PNG or SVG.

mod fields;
mod floor;
mod legend;
mod overlays;
pub mod palette;
mod panel;
mod png;
mod scene;
mod signature;
mod storeys;
mod svg;

use std::path::Path;

pub use scene::Color;
pub use signature::is_signed;

use crate::authoring::check::CheckResult;
use crate::geometry::{Aabb, Vec2, Vec3, round_for_display};
use crate::nav::flow::Goals;
use crate::waypoints::Route;
use crate::world::{ClassNav, World};
use floor::Floor;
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

/// What a picture shows of a class.
#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Layer {
    /// The graph
    #[default]
    Waypoints,
    /// Where the body fits, and what rules out the rest
    Navcells,
    /// A colour to a zone, and where they join
    Zones,
    /// A colour to each stretch that can be walked from end to end
    Regions,
    /// The edges and corners that a short path goes round
    Pov,
    /// Dear and cheap ground
    Costs,
    /// The cells that see a flow field's goal, and the edges of the shadows
    Sight,
    /// The directions of a flow field
    Arrows,
    /// Where sectors meet, and which of them a flow field has needed
    Portals,
}

impl Layer {
    pub const NAMES: [&str; 9] =
        ["waypoints", "navcells", "zones", "regions", "pov", "costs", "sight", "arrows", "portals"];

    pub fn named(index: usize) -> Self {
        use Layer::*;
        [Waypoints, Navcells, Zones, Regions, Pov, Costs, Sight, Arrows, Portals][index]
    }
}

/// What a picture has in it besides the world.
#[derive(Clone, Copy, Default)]
pub struct View<'a> {
    pub class: usize,
    pub layer: Layer,
    pub routes: &'a [Route],
    /// Of a recorded walk.
    pub trail: &'a [Vec3],
    pub findings: Option<&'a CheckResult>,
    pub field: Option<&'a Goals>,
}

/// Something that a script has drawn.
#[derive(Clone, Debug)]
pub struct Mark {
    pub pos: Vec3,
    pub figure: Figure,
    pub colour: Option<Color>,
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
    /// Its grid has been built, if the layer needs it.
    pub class_nav: &'a ClassNav,
    pub layer: Layer,
    pub routes: &'a [Route],
    pub trail: &'a [Vec3],
    pub findings: Option<&'a CheckResult>,
    pub field: Option<&'a Goals>,
    pub marks: &'a [Mark],
}

pub fn draw(subject: &Subject, format: Format) -> Result<Vec<u8>, String> {
    let scene = compose(subject);
    let picture = match format {
        Format::Png => png::render(&scene)?,
        Format::Svg => svg::render(&scene).into_bytes(),
    };
    Ok(signature::sign(picture, format))
}

fn compose(subject: &Subject) -> Scene {
    let Subject { class_nav, world, .. } = subject;
    let ground = &class_nav.nav.navcells;
    let places = world.level.places.iter().filter_map(|place| ground.physics.stand(place.pos).ok());
    let waypoints = class_nav.graph.waypoints().map(|waypoint| waypoint.pos);
    let bots = world.bots().filter(|(_, bot)| bot.body.is_grounded).map(|(_, bot)| bot.body.pos);
    let routes = subject.routes.iter().flat_map(Route::points);
    let problems =
        subject.findings.into_iter().flat_map(|findings| &findings.problems).map(|problem| problem.pos);
    let goal = subject.field.and_then(|goals| ground.physics.stand(goals.pos()).ok());
    let seeds: Vec<_> =
        places.chain(waypoints).chain(bots).chain(routes).chain(problems).chain(goal).collect();
    let tiles = Floor::new(subject, &seeds);
    let floor: Vec<_> = tiles.tiles.iter().map(|tile| tile.pos).collect();

    let extent = if floor.is_empty() {
        world.level.collision.bounds()
    } else {
        Aabb::from_points(floor.iter().chain(&seeds).copied())
    };
    let extent = extent.expanded(Vec3::new(1.5, 1.5, 0.0) * class_nav.class().size());
    let storeys = storeys::split(&floor, class_nav.class().size());
    let columns = if storeys.len() > 1 && extent.size().x < 2.2 * extent.size().y { 2 } else { 1 };
    let room = Vec2::new((WIDTH - MARGIN) / columns as f64 - MARGIN, TALLEST_PANEL);
    let scale = (room / extent.size().truncate()).min_element();
    let pitch = Vec2::new(room.x, extent.size().y * scale + CAPTION) + MARGIN;

    let bottom = HEADING + pitch.y * storeys.len().div_ceil(columns) as f64;
    let mut scene = Scene::new(Vec2::new(WIDTH, bottom + legend::HEIGHT));
    scene.text(Vec2::new(MARGIN, 34.0), &heading(subject), 20.0, palette::INK);
    for (index, heights) in storeys.into_iter().enumerate() {
        let corner = Vec2::new(MARGIN, HEADING + CAPTION)
            + pitch * Vec2::new((index % columns) as f64, (index / columns) as f64);
        let inset = Vec2::X * (room.x - extent.size().x * scale) / 2.0;
        Panel { subject, extent, heights, scale, corner: corner + inset }.draw(&tiles, &mut scene);
    }
    legend::draw(subject, &tiles, Vec2::new(MARGIN, bottom + 10.0), scale, &mut scene);
    scene
}

fn heading(Subject { title, class_nav, layer, .. }: &Subject) -> String {
    let (graph, cells) = (&class_nav.graph, class_nav.nav.navcells.floors.cells);
    let content = match layer {
        Layer::Waypoints => format!("{} waypoints, {} links", graph.len(), graph.link_count()),
        Layer::Navcells => {
            format!("{} by {} navcells of {}", cells.size.x, cells.size.y, round_for_display(cells.cell_size))
        }
        Layer::Zones => "zones".into(),
        Layer::Regions => "regions".into(),
        Layer::Pov => "points of visibility".into(),
        Layer::Costs => "costs".into(),
        Layer::Sight => "line of sight".into(),
        Layer::Arrows => "flow field".into(),
        Layer::Portals => "sectors and portals".into(),
    };
    format!("{title}: {content}, class {}", class_nav.class().name)
}
