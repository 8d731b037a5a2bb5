//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::formats::config::Rule;
use crate::formats::text::number;
use crate::picture::Format;
use crate::session::{BadInput, Console, Purpose, Session, Sources};

/// Waypoints, routes and Lua-scripted bots for game levels
#[derive(Parser)]
#[command(
    name = "waypost",
    version,
    after_help = "Exit status: 0 for success, 1 for no route or a failed script, 2 for bad input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Record a walk on a bundled level, send bots across it, and draw the result
    #[command(after_help = "Example: waypost demo --picture demo.svg")]
    Demo(DemoArgs),
    /// Make a project that runs at once
    #[command(after_help = "Example: waypost new my-bots")]
    New {
        /// The folder to make it in
        dir: PathBuf,
    },
    /// Place waypoints along a walk, link them and save them
    #[command(after_help = "Example: waypost record maps/depot.gltf --walk maps/depot.walk")]
    Record(RecordArgs),
    /// Find one route and explain it
    #[command(after_help = "Example: waypost route maps/depot.gltf spawn_yard flag --through 2,1,-5")]
    Route(RouteArgs),
    /// Run a script, as fast as the machine goes
    #[command(after_help = "Example: waypost run maps/depot.gltf scripts/samples/patrol.lua --seconds 60")]
    Run(RunArgs),
    /// A Lua prompt on a live world
    #[command(after_help = "Example: waypost repl maps/depot.gltf scripts/samples/patrol.lua")]
    Repl(ReplArgs),
}

#[derive(Args)]
pub struct WorldArgs {
    /// A Quake 3 BSP, OBJ, glTF, GLB or Moving AI map
    pub level: PathBuf,
    /// The graph [default: waypoints/<level>.toml]
    #[arg(long, value_name = "FILE")]
    pub waypoints: Option<PathBuf>,
    /// The body: human, point, quake, quake3, nexuiz, xonotic, or one from the config
    #[arg(long, value_name = "NAME")]
    pub class: Option<String>,
    /// Settings over the built-in ones [default: config/waypost.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// For everything random
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl WorldArgs {
    pub fn open(&self, purpose: Purpose, json: bool) -> Result<Session, BadInput> {
        let Self { level, waypoints, class, config, seed } = self;
        let sources = Sources {
            level: level.clone(),
            waypoints: waypoints.clone(),
            class: class.clone(),
            config: config.clone(),
            seed: *seed,
        };
        Session::open(sources, purpose, if json { Console::capturing() } else { Console::default() })
    }
}

#[derive(Args)]
pub struct OutputArgs {
    /// One JSON value on stdout instead of text
    #[arg(long)]
    pub json: bool,
    /// Also draw the result, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    pub picture: Option<PathBuf>,
}

#[derive(Args)]
pub struct DemoArgs {
    /// Where to put the level, the walk, the script and the results
    #[arg(long, value_name = "DIR", default_value = "waypost-demo")]
    pub into: PathBuf,
    /// For everything random
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct RecordArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Lines of `time x y z`; `-` reads them live from stdin
    #[arg(long, value_name = "FILE")]
    pub walk: PathBuf,
    /// When to place a waypoint [default: corners]
    #[arg(long)]
    pub rule: Option<Rule>,
    /// The walk's positions are this far above the feet
    #[arg(long, value_name = "H", default_value_t = 0.0, value_parser = number, allow_negative_numbers = true)]
    pub origin_height: f64,
    /// Start from nothing instead of adding to the saved graph
    #[arg(long)]
    pub fresh: bool,
    /// A script to run meanwhile, which hears each "waypoint" event
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct RouteArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// x,y,z, a place's name or a waypoint's id
    #[arg(allow_hyphen_values = true)]
    pub from: String,
    /// The same
    #[arg(allow_hyphen_values = true)]
    pub to: String,
    /// Also say why the route does not pass here
    #[arg(long, value_name = "x,y,z", allow_hyphen_values = true)]
    pub through: Option<String>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// A Lua file
    pub script: PathBuf,
    /// Stop after this much simulated time [default: when no task, timer or moving bot is left]
    #[arg(long, value_name = "N", value_parser = duration, allow_negative_numbers = true)]
    pub seconds: Option<f64>,
    /// Run in real time, reloading whatever is saved, until interrupted
    #[arg(long)]
    pub watch: bool,
    /// At the end, show where the time went
    #[arg(long)]
    pub profile: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct ReplArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// A Lua file to run first
    pub script: Option<PathBuf>,
}

fn picture_path(text: &str) -> Result<PathBuf, String> {
    Format::of(text.as_ref()).map(|_| text.into())
}

fn duration(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&seconds| seconds >= 0.0).ok_or_else(|| "a time cannot be negative".into())
}
