//! Pictures of a level from above, a panel to a storey, as PNG or SVG.
//!
//! Start at [`draw`]: it composes a `Canvas` of plain shapes, which `png` or `svg` renders.

mod canvas;
mod floor;
mod grid_layer;
mod legend;
mod navmesh_layer;
mod overlays;
pub mod palette;
mod panel;
mod png;
mod signature;
mod subject;
mod svg;
mod trace_layer;

use std::path::{Path, PathBuf};

pub use grid_layer::FLOW_CACHE_BYTES;
pub use palette::Color;
pub use signature::is_signed;
pub use subject::{Mark, PictureLayer, Subject, TraceView, View};

use crate::geometry::{Aabb, Vec2, Vec3, round_for_display};
use crate::nav::navcells::TooLargeError;
use crate::waypoints::Route;
use canvas::Canvas;
use floor::TiledFloor;
use navmesh_layer::NavmeshLayer;
use panel::{Panel, split_storeys};
use trace_layer::TraceLayer;

// All in pixels.
const WIDTH: f64 = 1400.0;
const MAX_PANEL_HEIGHT: f64 = 1000.0;
const MARGIN: f64 = 24.0;
const HEADING_HEIGHT: f64 = 52.0;
const CAPTION_HEIGHT: f64 = 26.0;

/// Panels go two to a row, unless they are this many times as wide as they are high.
const MAX_PAIRED_ASPECT: f64 = 2.2;

#[derive(Clone, Copy, PartialEq)]
pub enum PictureFormat {
    Png,
    Svg,
}

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("{}: a picture's name must end in .png or .svg", .0.display())]
    UnknownFormat(PathBuf),
    #[error(
        "that layer shows a flow field: use it with `route --via flow`, or give `draw.picture` a `field`"
    )]
    NeedsField,
    #[error("the picture has no area")]
    NoArea,
    #[error(transparent)]
    TooLarge(#[from] TooLargeError),
}

impl PictureFormat {
    pub fn from_path(path: &Path) -> Result<Self, PictureError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("svg") => Ok(Self::Svg),
            _ => Err(PictureError::UnknownFormat(path.into())),
        }
    }
}

pub fn draw(subject: &Subject, format: PictureFormat) -> Result<Vec<u8>, PictureError> {
    if subject.view.field.is_none()
        && matches!(subject.view.layer, PictureLayer::Sight | PictureLayer::Arrows)
    {
        return Err(PictureError::NeedsField);
    }
    let nav = &subject.class_nav.nav;
    let mut seeds = seeds(subject);
    let mut navmesh = NavmeshLayer::default();
    if !subject.world.level.has_one_floor() {
        nav.mesh.check_size()?;
    }
    match subject.view.layer {
        PictureLayer::Waypoints => {}
        PictureLayer::Navmesh => navmesh = NavmeshLayer::new(&nav.mesh, &seeds)?,
        _ => {
            nav.grid()?;
        }
    }
    seeds.extend(&navmesh.spots);
    let traced = subject.view.trace.map(|view| TraceLayer::new(subject.trace, view));
    seeds.extend(traced.iter().flat_map(TraceLayer::seeds));
    let canvas = compose(subject, &seeds, &navmesh, traced.as_ref());
    Ok(match format {
        PictureFormat::Png => signature::sign_png(png::render(&canvas).ok_or(PictureError::NoArea)?),
        PictureFormat::Svg => signature::sign_svg(svg::render(&canvas).into_bytes()),
    })
}

fn compose(subject: &Subject, seeds: &[Vec3], navmesh: &NavmeshLayer, traced: Option<&TraceLayer>) -> Canvas {
    let body_size = subject.class_nav.class().size();
    let floor = TiledFloor::new(subject, seeds);
    let positions: Vec<_> = floor.tiles.iter().map(|tile| tile.pos).collect();

    let extent = if positions.is_empty() {
        subject.world.level.collision.bounds()
    } else {
        Aabb::from_points(positions.iter().chain(seeds).copied())
    };
    let extent = extent.expanded(Vec3::new(1.5, 1.5, 0.0) * body_size);
    let storeys = split_storeys(&positions, body_size);
    let columns =
        if storeys.len() > 1 && extent.size().x < MAX_PAIRED_ASPECT * extent.size().y { 2 } else { 1 };
    let max_size = Vec2::new((WIDTH - MARGIN) / columns as f64 - MARGIN, MAX_PANEL_HEIGHT);
    let scale = (max_size / extent.size().truncate()).min_element();
    let spacing = Vec2::new(max_size.x, extent.size().y * scale + CAPTION_HEIGHT) + MARGIN;
    let inset = Vec2::X * (max_size.x - extent.size().x * scale) / 2.0;

    let bottom = HEADING_HEIGHT + spacing.y * storeys.len().div_ceil(columns) as f64;
    let mut canvas = Canvas::new(Vec2::new(WIDTH, bottom + legend::HEIGHT));
    let heading = traced.map_or_else(|| heading(subject, navmesh), |traced| traced.heading(subject.title));
    canvas.text(Vec2::new(MARGIN, 34.0), &heading, 20.0, palette::INK);
    for (index, heights) in storeys.into_iter().enumerate() {
        let slot = Vec2::new((index % columns) as f64, (index / columns) as f64);
        let corner = Vec2::new(MARGIN, HEADING_HEIGHT + CAPTION_HEIGHT) + spacing * slot + inset;
        let panel = Panel { subject, extent, heights, scale, corner };
        floor.draw(&panel, &mut canvas);
        navmesh.draw(&panel, &mut canvas);
        match traced {
            Some(traced) => traced.draw(&panel, &mut canvas),
            None => overlays::draw(&panel, &mut canvas),
        }
    }
    let entries = traced.map_or_else(|| legend::entries(subject, &floor, navmesh), TraceLayer::legend);
    legend::draw(entries, Vec2::new(MARGIN, bottom + 10.0), scale, &mut canvas);
    canvas
}

/// The positions that the picture must show, with the floor round them.
fn seeds(Subject { class_nav, world, view, .. }: &Subject) -> Vec<Vec3> {
    let physics = class_nav.physics();
    let places = world.level.places.iter().filter_map(|place| physics.stand(place.pos).ok());
    let waypoints = class_nav.graph.waypoints().map(|waypoint| waypoint.pos);
    let bots = world.bots().filter(|(_, bot)| bot.body.is_grounded).map(|(_, bot)| bot.body.pos);
    let routes = view.routes.iter().flat_map(Route::points);
    let problems = view.findings.iter().flat_map(|findings| &findings.problems).map(|problem| problem.pos);
    let goal = view.field.and_then(|goals| physics.stand(goals.pos()).ok());
    places.chain(waypoints).chain(bots).chain(routes).chain(problems).chain(goal).collect()
}

fn heading(Subject { title, class_nav, view, .. }: &Subject, navmesh: &NavmeshLayer) -> String {
    let graph = &class_nav.graph;
    let cells = class_nav.nav.navcells.floors.cells;
    let content = match view.layer {
        PictureLayer::Waypoints => format!("{} waypoints, {} links", graph.len(), graph.link_count()),
        PictureLayer::Navmesh => format!("{} polygons, {} links", navmesh.spots.len(), navmesh.links.len()),
        PictureLayer::Navcells => {
            format!("{} by {} navcells of {}", cells.size.x, cells.size.y, round_for_display(cells.cell_size))
        }
        PictureLayer::Zones => "zones".into(),
        PictureLayer::Regions => "regions".into(),
        PictureLayer::Pov => "points of visibility".into(),
        PictureLayer::Costs => "costs".into(),
        PictureLayer::Sight => "line of sight".into(),
        PictureLayer::Arrows => "flow field".into(),
        PictureLayer::Portals => "sectors and portals".into(),
    };
    format!("{title}: {content}, class {}", class_nav.class().name)
}
