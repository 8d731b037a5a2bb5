//! `waypost demo`: the whole job on a bundled level, in a folder that can be played with afterwards.

use std::process::ExitCode;

use super::args::{DemoArgs, WorldArgs};
use super::driver;
use super::record;
use super::run::{exit_code, run_report};
use super::terminal::{self, print};
use crate::app::writer::Writer;
use crate::app::{Error, OpenMode};
use crate::lua::Runtime;
use crate::picture::View;

const LEVEL: &str = "maps/depot.gltf";
const WALK: &str = "maps/depot.walk";
const SCRIPT: &str = "scripts/demo.lua";
const CONFIG: &str = "config/waypost.toml";
const BUNDLE: [(&str, &str); 4] = [
    (LEVEL, include_str!("../../maps/depot.gltf")),
    (WALK, include_str!("../../maps/depot.walk")),
    (SCRIPT, include_str!("../../scripts/samples/demo.lua")),
    (CONFIG, "# Settings over the built-in ones go here.\n"),
];

pub fn run(args: &DemoArgs) -> Result<ExitCode, Error> {
    let in_folder = |name: &str| args.into.join(name);
    let mut writer = Writer::default();
    // A file that is there already may have been changed on purpose.
    for (name, text) in BUNDLE.into_iter().filter(|(name, _)| !in_folder(name).exists()) {
        writer.write(&in_folder(name), text.as_bytes(), |_| false, &mut terminal::console())?;
    }
    let world = WorldArgs {
        level: in_folder(LEVEL),
        waypoints: Some(in_folder("waypoints/depot.toml")),
        class: None,
        config: Some(in_folder(CONFIG)),
        seed: args.seed,
    };
    let runtime =
        Runtime::new(world.open(OpenMode::Replace, args.output.console())?, Some(&in_folder(SCRIPT)))?;
    runtime.session().writer.protect(&in_folder(WALK), "walk");
    args.output.check(&runtime.session())?;

    let origin_height = 0.0;
    let trail = driver::record(&runtime, &in_folder(WALK), origin_height, None)?;
    let summary = record::summary(&runtime.session(), trail.len());
    runtime.session().console.print(&summary);
    runtime.start()?;
    driver::run(&runtime, None);
    runtime.finish()?;
    let picture = args.output.picture.clone().unwrap_or_else(|| in_folder("depot.png"));
    let view = View { layer: args.output.layer.unwrap_or_default(), trail: &trail, ..View::default() };
    runtime.session().draw(&picture, view)?;

    if args.output.json {
        let mut value = run_report(&runtime);
        value["picture"] = picture.to_string_lossy().into();
        print(value);
    } else {
        let folder = args.into.display();
        let picture = picture.display();
        print(format!("\nThe picture is {picture}. Next, in {folder}, try: waypost repl {LEVEL}"));
    }
    Ok(exit_code(&runtime))
}
