//! The commands and their flags.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use super::debugging_args::{DebuggingArgs, Seeds};
use super::terminal;
use crate::app::{self, Console, Error, OpenMode, Session, Sources, StandaloneGraph};
use crate::bots::Via;
use crate::formats::config::Rule;
use crate::formats::text::parse_number;
use crate::picture::{PictureError, PictureFormat, PictureLayer, View};
use crate::viewer::ViewerOptions;

/// Waypoints, routes and Lua-scripted bots for game levels
#[derive(Parser)]
#[command(
    name = "waypost",
    version,
    after_help = "Exit status: 0 for success, 1 for no route, a failed check, script or test, 2 for bad input."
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
    /// Place waypoints with nobody walking, link them and save them
    #[command(after_help = "Example: waypost generate maps/depot.gltf --picture depot.png")]
    Generate(GenerateArgs),
    /// Say whether a graph is any good, and where it is not
    #[command(after_help = "Example: waypost check maps/depot.gltf --picture problems.png")]
    Check(CheckArgs),
    /// Write waypoints in another format
    #[command(after_help = "Example: waypost convert waypoints/toxic.toml toxic.waypoints --level toxic.bsp")]
    Convert(ConvertArgs),
    /// Take back the edits that an earlier run left unsaved, and save them
    #[command(after_help = "Example: waypost restore maps/depot.gltf")]
    Restore(RestoreArgs),
    /// Find one route and explain it
    #[command(after_help = "Example: waypost route maps/depot.gltf spawn_yard flag --through 2,1,-5")]
    Route(RouteArgs),
    /// Run a script, as fast as the machine goes
    #[command(after_help = "Example: waypost run maps/depot.gltf scripts/samples/patrol.lua --seconds 60")]
    Run(RunArgs),
    /// Run each `test("name", function() end)` in a world of its own
    #[command(after_help = "Example: waypost test maps/depot.gltf tests --seeds 1..20 --junit results.xml")]
    Test(TestArgs),
    /// Say what went wrong in a trace, or what one bot was doing at one time
    #[command(after_help = "Example: waypost replay match.trace --bot guard --at 240")]
    Replay(ReplayArgs),
    /// A Lua prompt on a live world
    #[command(after_help = "Example: waypost repl maps/depot.gltf scripts/samples/patrol.lua")]
    Repl(ReplArgs),
    /// A live world in a browser: walk it, edit its waypoints and watch its bots
    #[command(after_help = "Example: waypost view maps/depot.gltf scripts/samples/patrol.lua")]
    View(ViewArgs),
    /// A live world for a game, over JSON-RPC on stdin and stdout
    #[command(after_help = "Example: waypost serve maps/depot.gltf scripts/samples/patrol.lua --listen 7878")]
    Serve(ServeArgs),
    /// Print a script that lets a shell complete these commands
    #[command(
        after_help = "Example: waypost completions bash > ~/.local/share/bash-completion/completions/waypost"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct WorldArgs {
    /// A Quake, GoldSrc or Quake 3 BSP, PK3, PAK, OBJ, glTF, GLB, Tiled map, Moving AI map, PNG heightmap or TOML room
    pub level: PathBuf,
    /// The graph [default: waypoints/<level>.toml]
    #[arg(long, value_name = "FILE")]
    pub waypoints: Option<PathBuf>,
    /// The body: human, point, quake, quake3, nexuiz, xonotic, cstrike, halflife, or one from the config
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
    pub fn sources(&self) -> Sources {
        Sources {
            level: self.level.clone(),
            waypoints: self.waypoints.clone(),
            class: self.class.clone(),
            config: self.config.clone(),
            seed: self.seed,
            project: Some(PathBuf::new()),
            ..Sources::default()
        }
    }

    pub fn open(&self, purpose: OpenMode, console: Console) -> Result<Session, Error> {
        Session::open(self.sources(), purpose, console)
    }

    /// Reads the waypoint file, if one was given in place of a level.
    pub fn standalone(&self) -> Result<Option<StandaloneGraph>, Error> {
        if self.waypoints.is_some() || !app::is_waypoint_file(&self.level) {
            return Ok(None);
        }
        StandaloneGraph::read(&self.level, &self.sources(), &mut terminal::console()).map(Some)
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
    /// What the picture shows [default: waypoints; for a route, what it was found by]
    #[arg(long)]
    pub layer: Option<PictureLayer>,
}

impl OutputArgs {
    /// With `--json`, what scripts print is kept for the JSON value.
    pub fn console(&self) -> Console {
        if self.json { terminal::console().capturing() } else { terminal::console() }
    }

    /// Refuses a picture that could not be written, before anything else is.
    pub fn check(&self, session: &Session) -> Result<(), Error> {
        self.picture.as_ref().map_or(Ok(()), |path| session.writer.check(path))
    }

    /// Draws the picture, if one was asked for.
    pub fn draw(&self, session: &mut Session, view: View) -> Result<(), Error> {
        let view = View { layer: self.layer.unwrap_or(view.layer), ..view };
        self.picture.as_ref().map_or(Ok(()), |path| session.draw(path, view))
    }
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
    /// Lines of `time x y z`; `-` reads them live from stdin [default: walk in a browser]
    #[arg(long, value_name = "FILE", conflicts_with = "BrowserArgs")]
    pub walk: Option<PathBuf>,
    /// When to place a waypoint [default: corners]
    #[arg(long)]
    pub rule: Option<Rule>,
    /// The walk's positions are this far above the feet
    #[arg(long, value_name = "H", default_value_t = 0.0, value_parser = parse_number, allow_negative_numbers = true, requires = "walk")]
    pub origin_height: f64,
    /// Start from nothing instead of adding to the saved graph
    #[arg(long)]
    pub fresh: bool,
    /// A script to run meanwhile, which hears each "waypoint" event
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    #[command(flatten)]
    pub browser: BrowserArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct GenerateArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// At most this many waypoints
    #[arg(long, value_name = "N")]
    pub budget: Option<NonZeroUsize>,
    /// Where to start [default: the spawns, or else the largest floor]
    #[arg(long, value_name = "x,y,z", allow_hyphen_values = true)]
    pub from: Option<String>,
    /// Start from nothing instead of adding to the saved graph
    #[arg(long)]
    pub fresh: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Mend what can be mended, and save the graph
    #[arg(long)]
    pub fix: bool,
    /// Where bots start [default: the spawns, or else the floor that the graph is on]
    #[arg(long, value_name = "x,y,z", allow_hyphen_values = true)]
    pub from: Option<String>,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct ConvertArgs {
    /// Waypost's .toml or .json, Nexuiz's or Xonotic's .waypoints, YaPB's .graph, POD-Bot's .pwf, Torque's .bot or Bot Warfare's .csv
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The file to write. A game's link files go beside it
    #[arg(value_name = "OUT")]
    pub output: PathBuf,
    /// The level, by which links are proved and suited to the game
    #[arg(long)]
    pub level: Option<PathBuf>,
    /// [default: by the name of OUT]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<GraphFormat>,
    /// The body [default: the file's]
    #[arg(long, value_name = "NAME")]
    pub class: Option<String>,
    /// Settings over the built-in ones [default: config/waypost.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// One JSON value on stdout instead of text
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum GraphFormat {
    Toml,
    Json,
    Nexuiz,
    Xonotic,
    #[value(alias = "bot")]
    Torque,
    /// Bot Warfare's
    #[value(aliases = ["bot-warfare", "botwarfare"])]
    Csv,
    /// YaPB's `.graph`, for Counter-Strike
    Yapb,
    /// POD-Bot's `.pwf`
    #[value(alias = "pod-bot")]
    Podbot,
}

impl GraphFormat {
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            "waypoints" => Some(Self::Nexuiz),
            "bot" => Some(Self::Torque),
            "csv" => Some(Self::Csv),
            "graph" => Some(Self::Yapb),
            "pwf" => Some(Self::Podbot),
            _ => None,
        }
    }
}

#[derive(Args)]
pub struct RestoreArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Set them aside as a backup instead, so that they are no longer offered
    #[arg(long)]
    pub discard: bool,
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
    /// The means [default: the waypoints if there are any, else the navmesh in 3D, else the grid]
    #[arg(long, value_parser = via())]
    pub via: Option<Via>,
    /// Go through the fixtures that are locked to all but this team
    #[arg(long, value_name = "NAME")]
    pub team: Option<String>,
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
    /// What the profile's rows are. It implies --profile
    #[arg(long, value_name = "ROWS", value_parser = ["task", "function"])]
    pub profile_by: Option<String>,
    #[command(flatten)]
    pub debugging: DebuggingArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
pub struct TestArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Lua files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Run each test with each of these, such as `1..20` or `3,7` [default: the one --seed]
    #[arg(long, value_name = "LIST", value_parser = Seeds::parse, conflicts_with = "seed")]
    pub seeds: Option<Seeds>,
    /// Run only the tests with this name; or if none has it, those whose names contain it
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub only: Option<String>,
    /// Fail a test that takes more simulated time than this
    #[arg(long, value_name = "N", default_value_t = TestArgs::DEFAULT_SECONDS, value_parser = duration, allow_negative_numbers = true)]
    pub seconds: f64,
    /// How many tests to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// One JSON value on stdout instead of text
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub debugging: DebuggingArgs,
}

impl TestArgs {
    pub const DEFAULT_SECONDS: f64 = 600.0;
}

#[derive(Args)]
pub struct ReplayArgs {
    /// A file that --trace has recorded
    #[arg(value_name = "FILE")]
    pub trace: PathBuf,
    /// Tell of this bot alone
    #[arg(long, value_name = "NAME")]
    pub bot: Option<String>,
    /// Tell what was going on at this simulated time
    #[arg(long, value_name = "SECONDS", value_parser = duration, allow_negative_numbers = true)]
    pub at: Option<f64>,
    /// List all that happened, and not only what went wrong
    #[arg(long)]
    pub events: bool,
    /// The level for the picture [default: the trace's own]
    #[arg(long, value_name = "FILE")]
    pub level: Option<PathBuf>,
    /// One JSON value on stdout instead of text
    #[arg(long)]
    pub json: bool,
    /// Also draw where the bots went, waited and died, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    pub picture: Option<PathBuf>,
}

#[derive(Args)]
pub struct ReplArgs {
    #[command(flatten)]
    pub world: Option<WorldArgs>,
    /// Join the world of a `waypost serve`, in place of a level
    #[arg(long, value_name = "TOKEN@ADDRESS", conflicts_with_all = ["level", "waypoints", "class", "config", "seed", "trace", "settings"])]
    pub attach: Option<String>,
    /// A Lua file to run first
    pub script: Option<PathBuf>,
    #[command(flatten)]
    pub debugging: DebuggingArgs,
}

#[derive(Args)]
#[command(mut_args(level_unless_shown_otherwise))]
pub struct ViewArgs {
    #[command(flatten)]
    pub world: Option<WorldArgs>,
    /// Join the world of a `waypost serve`, in place of a level
    #[arg(long, value_name = "TOKEN@ADDRESS", conflicts_with_all = ["level", "waypoints", "class", "config", "seed", "trace", "settings"])]
    pub attach: Option<String>,
    /// Show a trace, in place of a live world. A level that is given too is drawn in place of the trace's own
    #[arg(long, value_name = "FILE", conflicts_with_all = ["attach", "script", "waypoints", "class", "config", "seed", "trace", "settings"])]
    pub replay: Option<PathBuf>,
    /// A Lua file to run, and to reload when it is saved
    pub script: Option<PathBuf>,
    #[command(flatten)]
    pub browser: BrowserArgs,
    #[command(flatten)]
    pub debugging: DebuggingArgs,
}

fn level_unless_shown_otherwise(arg: clap::Arg) -> clap::Arg {
    if arg.get_id() == "level" {
        arg.required(false).required_unless_present_any(["attach", "replay"])
    } else {
        arg
    }
}

#[derive(Args)]
pub struct ServeArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// A Lua file to run, and to reload when it is saved
    pub script: Option<PathBuf>,
    /// TCP instead. A bare port is on this machine, and port 0 is any that is free
    #[arg(long, value_name = "ADDRESS")]
    pub listen: Option<String>,
    /// What a client must give to run Lua, or from another machine to do anything [default: WAYPOST_TOKEN, or a random one]
    #[arg(long, requires = "listen")]
    pub token: Option<String>,
    /// Serve stdin and stdout as well
    #[arg(long, requires = "listen")]
    pub stdio: bool,
    /// End when the first client leaves
    #[arg(long, requires = "listen", conflicts_with = "stdio")]
    pub once: bool,
    /// As shipped: no reloading, no prompt or viewer, and no files written
    #[arg(long, conflicts_with = "trace")]
    pub frozen: bool,
    #[command(flatten)]
    pub debugging: DebuggingArgs,
}

#[derive(Args)]
pub struct BrowserArgs {
    /// The viewer's port on this machine; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub port: u16,
    /// Only print the viewer's address
    #[arg(long)]
    pub no_open: bool,
}

impl BrowserArgs {
    pub fn options(&self) -> ViewerOptions {
        ViewerOptions { port: self.port, opens_browser: !self.no_open, ..ViewerOptions::default() }
    }
}

/// Refuses a flag that was given with a waypoint file alone.
pub fn needs_level(flag: &str, is_given: bool) -> Result<(), Error> {
    if is_given {
        let reason = format!("{flag} needs a level; give that first, and this file as --waypoints");
        return Err(Error::InvalidRequest(reason));
    }
    Ok(())
}

fn picture_path(text: &str) -> Result<PathBuf, PictureError> {
    PictureFormat::from_path(text.as_ref()).map(|_| text.into())
}

fn duration(text: &str) -> Result<f64, String> {
    let seconds = parse_number(text)?;
    if seconds >= 0.0 { Ok(seconds) } else { Err("a time cannot be negative".into()) }
}

fn via() -> impl TypedValueParser<Value = Via> {
    PossibleValuesParser::new(["waypoints", "navmesh", "grid", "flow"])
        .try_map(|name| serde_json::from_value(name.into()))
}
