use super::Runtime;
use crate::app::{Console, OpenMode, Session, Sources};

#[test]
fn a_thousand_reloads_leave_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("flags.lua");
    std::fs::copy("scripts/samples/flags.lua", &script).unwrap();
    let (printer, notes) = std::sync::mpsc::channel();
    let console = Console::new(move |_, line: &str| printer.send(line.to_owned()).unwrap()).capturing();
    let sources = Sources { level: "maps/depot.gltf".into(), project: Some("".into()), ..Sources::default() };
    let runtime =
        Runtime::new(Session::open(sources, OpenMode::Use, console).unwrap(), Some(&script)).unwrap();
    runtime.start().unwrap();

    let after = |reloads: usize| {
        for _ in 0..reloads {
            let mut reloader = super::Reloader::default();
            reloader.add(&runtime, std::slice::from_ref(&script));
            reloader.finish(&runtime);
            runtime.tick();
        }
        runtime.lua.gc_collect().and_then(|()| runtime.lua.gc_collect()).unwrap();
        (runtime.context.scheduler.borrow().ids(|_| true).len(), runtime.lua.used_memory())
    };
    let (early_jobs, early_bytes) = after(50);
    let (late_jobs, late_bytes) = after(1000);
    assert_eq!(notes.try_iter().filter(|note| note.starts_with("reloaded")).count(), 1050);
    assert_eq!(late_jobs, early_jobs);
    assert!(late_bytes < early_bytes + 20_000, "{early_bytes} bytes grew to {late_bytes}");
}
