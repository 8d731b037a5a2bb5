//! `waypost check`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use serde_json::{Value, json};

use super::args::{CheckArgs, needs_level};
use super::generate::parse_start;
use super::terminal::print;
use crate::app::report::{CheckReport, Stretch, describe_graph, problem_json};
use crate::app::{Error, OpenMode, Session, StandaloneGraph};
use crate::authoring::check::{self, CheckResult, Problem, ProblemKind};
use crate::authoring::edit;
use crate::authoring::explain::counted;
use crate::geometry::{Frame, Vec3};
use crate::lua::Runtime;
use crate::picture::View;
use crate::waypoints::{Graph, WaypointId};

/// The text lists this many problems of each kind.
const MAX_LISTED: usize = 8;

pub fn run(args: &CheckArgs) -> Result<ExitCode, Error> {
    if let Some(file) = args.world.standalone()? {
        return run_standalone(&file, args);
    }
    let purpose = if args.fix { OpenMode::Extend } else { OpenMode::Use };
    let mut session = args.world.open(purpose, args.output.console())?;
    args.output.check(&session)?;
    let from = parse_start(&session, args.from.as_deref())?;
    session.warn_if_no_graph(0);
    let runtime = Runtime::new(session, None)?;
    let fixes = if args.fix { fix(&runtime, from)? } else { Vec::new() };

    let mut session = runtime.session();
    let findings = session.check(0, from.as_slice())?;
    args.output.draw(&mut session, View { findings: Some(&findings), ..View::default() })?;
    if args.output.json {
        let mut value = json!(CheckReport::new(&findings, &session.world.classes[0]));
        if args.fix {
            value["fixed"] = fixes.into();
        }
        print(value);
    } else {
        for line in fixes {
            print(format!("fixed: {line}"));
        }
        print_problems(&findings.problems);
        print_summary(&findings, &session);
    }
    Ok(exit_code(&findings.problems))
}

/// Checks a waypoint file that has no level.
fn run_standalone(file: &StandaloneGraph, args: &CheckArgs) -> Result<ExitCode, Error> {
    needs_level("--fix", args.fix)?;
    needs_level("--from", args.from.is_some())?;
    needs_level("--picture", args.output.picture.is_some())?;
    let graph = &file.graph;
    let problems = file.check();
    if args.output.json {
        print(json!({
            "waypoints": graph.len(),
            "links": graph.link_count() + graph.closed_count(),
            "closed": graph.closed_count(),
            "coverage": null,
            "places": { "total": 0, "reached": 0 },
            "problems": problems.iter().map(|problem| problem_json(problem, Frame::ZUp)).collect::<Value>(),
            "trips": { "total": 0, "arrived": 0 },
            "stretch": { "mean": null, "p95": null, "worst": null },
        }));
    } else {
        print_problems(&problems);
        print(format!("{} has {}.", args.world.level.display(), describe_graph(graph)));
        print("With no level, only what leads to what was checked; the links are unproved.");
    }
    Ok(exit_code(&problems))
}

fn exit_code(problems: &[Problem]) -> ExitCode {
    if problems.iter().any(|problem| problem.kind.is_error()) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Removes what is broken, has the generator fill the gaps, and saves. Gives a line for each change.
fn fix(runtime: &Runtime, from: Option<Vec3>) -> Result<Vec<String>, Error> {
    let mut removals = check::remove_broken(&mut runtime.session().world.classes[0]);

    let old_links = link_ends(&runtime.session().world.classes[0].graph);
    let old_last_id = runtime.session().world.classes[0].graph.last_id();

    generate(runtime, from)?;
    let taken_back = generate_over_deletions(runtime, from)?;

    let mut session = runtime.session();
    let class_nav = &mut session.world.classes[0];
    removals.extend(check::remove_broken(class_nav));
    let islands = check::remove_islands(class_nav);
    session.save(0)?;

    // A game's file takes only a part of what was added, and keeps a broken link that is the only way to its nodes.
    let graph = &session.world.classes[0].graph;
    let (kept, removed): (Vec<_>, Vec<_>) = removals.into_iter().partition(|(link, _)| {
        link.is_some_and(|(from, to)| graph.open_or_closed_link(from, to).is_some_and(|it| it.is_closed))
    });
    let mut fixes: Vec<_> =
        removed.into_iter().map(|(_, line)| line).chain(taken_back).chain(islands).collect();
    let links = link_ends(graph).difference(&old_links).count();
    let waypoints = graph.waypoints().filter(|waypoint| waypoint.id.0 > old_last_id).count();
    if waypoints + links > 0 {
        fixes.push(format!("added {waypoints} waypoints and {links} links"));
    }
    if !kept.is_empty() {
        let kept = counted(kept.len(), "broken link");
        session.console.warn(format!("kept {kept}, without which some of the file's nodes would be cut off"));
    }
    Ok(fixes)
}

fn generate(runtime: &Runtime, from: Option<Vec3>) -> Result<(), Error> {
    let failure = || Error::InvalidRequest("the generator failed as above, so nothing was fixed".into());
    runtime.generate(None, from)?.then_some(()).ok_or_else(failure)
}

/// If deleted waypoints have left a part of the level out, lets the generator place some there again.
fn generate_over_deletions(runtime: &Runtime, from: Option<Vec3>) -> Result<Option<String>, Error> {
    use ProblemKind::{OutOfReach, SpawnCutOff, Trap, Uncovered};
    let is_gap = |problem: &Problem| matches!(problem.kind, OutOfReach | SpawnCutOff | Trap | Uncovered);
    let deleted = runtime.session().world.classes[0].graph.deleted().clone();
    if deleted.is_empty() || !runtime.session().check(0, from.as_slice())?.problems.iter().any(is_gap) {
        return Ok(None);
    }
    let last_id = runtime.session().world.classes[0].graph.last_id();
    runtime.session().world.classes[0].graph.forget_deletions();
    generate(runtime, from)?;
    let count = edit::restore_deletions(&mut runtime.session().world.classes[0], &deleted, last_id);
    Ok((count > 0).then(|| format!("took back {count} deletions, since the graph had gaps")))
}

fn link_ends(graph: &Graph) -> BTreeSet<(WaypointId, WaypointId)> {
    graph.links().map(|(from, to, _)| (from, to)).collect()
}

fn print_problems(problems: &[Problem]) {
    for same_kind in problems.chunk_by(|a, b| a.kind == b.kind) {
        let kind = same_kind[0].kind;
        for problem in same_kind.iter().take(MAX_LISTED) {
            print(format!("{}: {}", kind.severity(), problem.message));
        }
        if same_kind.len() > MAX_LISTED {
            let more = same_kind.len() - MAX_LISTED;
            print(format!("  and {more} more of the kind `{}`; --json lists them", kind.name()));
        }
    }
}

fn print_summary(findings: &CheckResult, session: &Session) {
    let class_nav = &session.world.classes[0];
    let Stretch { mean, p95, worst } = CheckReport::new(findings, class_nav).stretch;
    let errors = findings.problems.iter().filter(|problem| problem.kind.is_error()).count();
    print(format!("{} has {}.", session.graph_path(0).display(), describe_graph(&class_nav.graph)));
    print(format!("  coverage  {:.1}%", 100.0 * findings.coverage));
    print(format!("  places    {} of {} reached", findings.places.succeeded, findings.places.total));
    print(format!("  trips     {} of {} arrived", findings.trips.succeeded, findings.trips.total));
    print(format!("  stretch   {mean:.3} on average, {p95:.3} at the 95th percentile, {worst:.3} at worst"));
    let [errors, warnings] = [counted(errors, "error"), counted(findings.problems.len() - errors, "warning")];
    print(format!("  problems  {errors}, {warnings}"));
}
