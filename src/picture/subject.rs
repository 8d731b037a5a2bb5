//! What a picture is of.

use super::palette::Color;
use crate::authoring::check::CheckResult;
use crate::geometry::Vec3;
use crate::nav::costs::Costs;
use crate::nav::flow::Goals;
use crate::nav::grid::CostedGrid;
use crate::trace::{Figure, Header, LineId, Trace, TracedMark};
use crate::waypoints::{Route, RouterOptions};
use crate::world::{ClassNav, World};

/// What a picture shows of a class.
#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum PictureLayer {
    /// The graph
    #[default]
    Waypoints,
    /// The polygons, and the drops, jumps and fixtures between them
    Navmesh,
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

impl PictureLayer {
    pub const NAMES: [&str; 10] = [
        "waypoints",
        "navmesh",
        "navcells",
        "zones",
        "regions",
        "pov",
        "costs",
        "sight",
        "arrows",
        "portals",
    ];

    /// `index` is into [`Self::NAMES`].
    pub fn from_index(index: usize) -> Self {
        use PictureLayer::{
            Arrows, Costs, Navcells, Navmesh, Portals, Pov, Regions, Sight, Waypoints, Zones,
        };
        [Waypoints, Navmesh, Navcells, Zones, Regions, Pov, Costs, Sight, Arrows, Portals][index]
    }
}

/// What a picture has in it besides the world.
#[derive(Clone, Copy, Default)]
pub struct View<'a> {
    pub class: usize,
    pub layer: PictureLayer,
    pub routes: &'a [Route],
    /// The positions of a recorded walk.
    pub trail: &'a [Vec3],
    pub findings: Option<&'a CheckResult>,
    pub field: Option<&'a Goals>,
    /// The costs that the field heeds. With none, the picture shows the paint and every layer.
    pub routing: Option<&'a RouterOptions>,
    /// If set, the picture shows the trace in place of the graph.
    pub trace: Option<TraceView>,
}

/// Which part of a trace is drawn: that of one bot or of all, up to a time.
#[derive(Clone, Copy)]
pub struct TraceView {
    pub bot: Option<u64>,
    pub time: f64,
}

/// Something that a script has drawn.
#[derive(Clone, Debug)]
pub struct Mark {
    pub pos: Vec3,
    pub figure: Figure<Vec3>,
    pub color: Option<Color>,
    /// The load of the script that drew the mark. The mark goes when that script is unloaded.
    pub owner: Option<u64>,
    pub line: Option<LineId>,
}

impl Mark {
    pub fn from_trace(TracedMark { pos, figure, color, line }: &TracedMark, header: &Header) -> Self {
        Self {
            pos: header.pos(*pos),
            figure: figure.map(|point| header.pos(point)),
            color: color.map(|[red, green, blue]| Color(red, green, blue)),
            owner: None,
            line: *line,
        }
    }
}

pub struct Subject<'a> {
    pub title: &'a str,
    pub world: &'a World,
    pub class_nav: &'a ClassNav,
    pub view: View<'a>,
    pub marks: &'a [Mark],
    pub trace: &'a Trace,
}

impl<'a> Subject<'a> {
    /// `None` if the grid has not been built.
    pub fn grid(&self) -> Option<CostedGrid<'a>> {
        Some(self.class_nav.nav.built_grid()?.costed(self.costs().stepped()))
    }

    pub fn costs(&self) -> Costs<'a> {
        match self.view.routing {
            Some(options) => self.class_nav.router().costs(options),
            None => Costs::all(self.class_nav.physics()),
        }
    }
}
