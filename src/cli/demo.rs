//! `waypost demo`: the whole job on a bundled level, in a folder that can be played with afterwards.

use super::args::{DemoArgs, WorldArgs};
use super::host::{self, Walk};
use super::run::{answer_of, outcome};
use super::terminal::{self, print};
use super::{Answer, record};
use crate::app::writer::Writer;
use crate::app::{Error, Purpose};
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

pub fn run(args: &DemoArgs) -> Result<Answer, Error> {
    let within = |name: &str| args.into.join(name);
    let mut writer = Writer::default();
    // A file that is there already may have been changed on purpose.
    for (name, text) in BUNDLE.into_iter().filter(|(name, _)| !within(name).exists()) {
        writer.write(&within(name), text.as_bytes(), |_| false, &mut terminal::console())?;
    }
    let waypoints = Some(within("waypoints/depot.toml"));
    let world = WorldArgs {
        level: within(LEVEL),
        waypoints,
        class: None,
        config: Some(within(CONFIG)),
        seed: args.seed,
    };
    let runtime = Runtime::new(world.open(Purpose::Replace, args.output.json)?, Some(&within(SCRIPT)))?;
    runtime.session().writer.protect(&within(WALK), "walk");
    args.output.check(&runtime.session())?;

    let trail = host::record(&runtime, &Walk { path: &within(WALK), origin_height: 0.0, rule: None })?;
    let summary = record::summary(&runtime.session(), trail.len());
    runtime.session().console.print(&summary);
    runtime.start()?;
    host::run(&runtime, None);
    runtime.finish()?;
    let picture = args.output.picture.clone().unwrap_or_else(|| within("depot.png"));
    runtime.session().draw(
        &picture,
        View { layer: args.output.layer.unwrap_or_default(), trail: &trail, ..View::default() },
    )?;

    if args.output.json {
        let mut value = outcome(&runtime);
        value["picture"] = picture.to_string_lossy().into();
        print(value);
    } else {
        print(format!(
            "\nThe picture is {}. Next, in {}, try: waypost repl {LEVEL}",
            picture.display(),
            args.into.display()
        ));
    }
    Ok(answer_of(&runtime))
}
