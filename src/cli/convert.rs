//! `waypost convert`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::{ConvertArgs, GraphFormat};
use super::{Answer, print};
use crate::body::Class;
use crate::formats::foreign::{self, Format};
use crate::formats::nexuiz::{self, Game, LINK_FILES};
use crate::geometry::Frame;
use crate::report::contents;
use crate::session::writer::Writer;
use crate::session::{BadInput, Console, Purpose, Session, Sources, Standalone, files};
use crate::waypoints::{Graph, Navigator};

/// A graph that has been read, with its level if one was named.
struct Source<'a> {
    graph: &'a Graph,
    class: &'a Class,
    navigator: Option<&'a Navigator>,
}

pub fn run(args: &ConvertArgs) -> Result<Answer, BadInput> {
    let format = args.to.or_else(|| GraphFormat::of(&args.output)).ok_or_else(|| {
        BadInput(format!("{}: its name does not say which format is meant; give --to", args.output.display()))
    })?;
    let sources = Sources {
        level: args.level.clone().unwrap_or_default(),
        waypoints: Some(args.input.clone()),
        class: args.class.clone(),
        config: args.config.clone(),
        ..Sources::default()
    };
    if args.level.is_some() {
        files::read(&args.input)?;
        let session = &mut Session::open(sources, Purpose::Use, Console::default())?;
        protect_input(&mut session.writer, &args.input);
        if let GraphFormat::Toml = format {
            session.save_as(0, &args.output)?;
            return report(&session.world.navigators[0].graph, &[&args.output], &[], args);
        }
        let navigator = &session.world.navigators[0];
        let source = Source { graph: &navigator.graph, class: navigator.class(), navigator: Some(navigator) };
        export(&source, format, args, &mut session.writer)
    } else {
        let mut file = Standalone::read(&args.input, &sources)?;
        protect_input(&mut file.writer, &args.input);
        if let GraphFormat::Toml = format {
            file.save_as(&args.output, &mut Console::default())?;
            return report(&file.graph, &[&args.output], &[], args);
        }
        export(
            &Source { graph: &file.graph, class: &file.class, navigator: None },
            format,
            args,
            &mut file.writer,
        )
    }
}

/// With the link files that a game keeps beside it.
fn protect_input(writer: &mut Writer, input: &Path) {
    writer.protect(input, "input");
    for ending in LINK_FILES {
        writer.protect(&files::with_ending(input, ending), "input");
    }
}

/// Writes another program's format.
fn export(
    source: &Source,
    format: GraphFormat,
    args: &ConvertArgs,
    writer: &mut Writer,
) -> Result<Answer, BadInput> {
    let path = &args.output;
    let frame = source.navigator.map_or(Frame::ZUp, |navigator| navigator.physics().level.frame);
    let listed = |format| {
        let (text, losses) = foreign::write(format, source.graph, frame, source.class);
        (vec![(path.clone(), text)], losses)
    };
    let (texts, mut losses) = match format {
        GraphFormat::Json | GraphFormat::Toml => listed(Format::Json),
        GraphFormat::Torque => listed(Format::Torque),
        GraphFormat::Csv => listed(Format::BotWarfare),
        GraphFormat::Nexuiz => for_game(source, Game::Nexuiz, path),
        GraphFormat::Xonotic => for_game(source, Game::Xonotic, path),
    };
    if source.graph.closed_count() > 0 {
        losses.push(format!("{} closed links", source.graph.closed_count()));
    }
    // A game's files have to agree, so none is written if any would be refused.
    texts.iter().try_for_each(|(path, _)| writer.check(path))?;
    for (path, text) in &texts {
        // These formats have no room for a mark that tells an earlier export from a person's work.
        writer.write(path, text.as_bytes(), |_| false, &mut Console::default())?;
    }
    report(source.graph, &Vec::from_iter(texts.iter().map(|(path, _)| path)), &losses, args)
}

fn report(
    graph: &Graph,
    paths: &[&PathBuf],
    losses: &[String],
    args: &ConvertArgs,
) -> Result<Answer, BadInput> {
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    if args.json {
        print(
            json!({ "files": names, "waypoints": graph.len(), "links": graph.link_count(), "left_out": losses }),
        );
    } else {
        for loss in losses {
            Console::default().warn(&format!("left out: {loss}"));
        }
        print(format!("Wrote {}, from {}.", names.join(", "), contents(graph)));
    }
    Ok(Answer::Yes)
}

fn for_game(source: &Source, game: Game, path: &Path) -> (Vec<(PathBuf, String)>, Vec<String>) {
    if source.class.name != game.name() {
        Console::default().warn(&format!(
            "the graph is for the class `{}`; the game's bots are like `{}`",
            source.class.name,
            game.name()
        ));
    }
    let (points, links, losses) = match source.navigator.map(|navigator| nexuiz::export(navigator, game)) {
        Some(export) => (export.waypoints, export.links, export.losses),
        None => {
            // A line that is no link has the game throw the cache away, and make its own.
            let losses =
                vec!["all links, which the game will make itself; give --level to have them written".into()];
            (nexuiz::export_points(source.graph, game), ["//\n".into(), String::new()], losses)
        }
    };
    let links = LINK_FILES.into_iter().map(|ending| files::with_ending(path, ending)).zip(links);
    (
        [(path.into(), points)].into_iter().chain(links).collect(),
        losses.into_iter().chain(foreign::lost_props(source.graph, |_| false)).collect(),
    )
}
