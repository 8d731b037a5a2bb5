//! The prompt, through a real pseudo-terminal, judged by what is on the screen.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::sync::{Arc, Mutex};

use nix::libc;
use nix::pty::{Winsize, openpty};
use nix::sys::termios::{LocalFlags, tcgetattr};

use crate::project::{Project, TWO_ROOMS, gather, wait_until};

const ROWS: u16 = 60;
const COLUMNS: u16 = 120;
const UP: &str = "\x1b[A";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";

struct Terminal {
    child: Child,
    keyboard: File,
    output: Arc<Mutex<String>>,
}

impl Terminal {
    fn open(project: &Project) -> Self {
        let pty =
            openpty(&Winsize { ws_row: ROWS, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let mut command = project.command("repl LEVEL");
        let end = || pty.slave.try_clone().unwrap();
        command
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .env("TERM", "xterm")
            .env("HOME", project.path(""))
            .env_remove("NO_COLOR");
        // SAFETY: both calls are safe between fork and exec. They make Ctrl-C reach this child.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                Ok(())
            })
        };
        let keyboard = File::from(pty.master);
        let terminal =
            Self { child: command.spawn().unwrap(), output: gather(keyboard.try_clone().unwrap()), keyboard };
        terminal.ends_with(">");
        terminal
    }

    fn screen(&self) -> vt100::Screen {
        let mut parser = vt100::Parser::new(ROWS, COLUMNS, 0);
        parser.process(self.output.lock().unwrap().as_bytes());
        parser.screen().clone()
    }

    fn text(&self) -> String {
        self.screen().contents().lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_end().into()
    }

    #[track_caller]
    fn ends_with(&self, ending: &str) {
        wait_until(&format!("the screen ends with {ending:?}"), || self.text().ends_with(ending));
    }

    #[track_caller]
    fn press(&mut self, keys: &str, ending: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self.ends_with(ending);
    }

    /// It must also leave the terminal as it found it.
    fn ends(mut self) {
        wait_until("it has ended", || self.child.try_wait().unwrap().is_some());
        assert!(self.child.wait().unwrap().success());
        assert!(
            tcgetattr(&self.keyboard).unwrap().local_flags.contains(LocalFlags::ECHO | LocalFlags::ICANON)
        );
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().ok();
        if std::thread::panicking() {
            eprintln!("{}", self.text());
        }
    }
}

#[test]
fn tab_completes_names_fields_and_methods() {
    let mut terminal = Terminal::open(&Project::drawn(TWO_ROOMS));
    terminal.press("local guard = bots.sp\t", "> local guard = bots.spawn");
    terminal.press("({ 1, 2, 0 })\r", "})\n>");
    terminal.press("gua\t:posi\t().y\r", "> guard:position().y\n2.0\n>");
    terminal.press("wayp\t.un\t\t", "> waypoints.un");
    wait_until("the choices are listed", || {
        ["undo", "unlink", "untag"].iter().all(|name| terminal.text().contains(name))
    });
}

#[test]
fn history_outlives_the_process() {
    let project = Project::drawn(TWO_ROOMS);
    let mut terminal = Terminal::open(&project);
    terminal.press("6 * 7\r", "42\n>");
    terminal.press(&format!("{UP}0\r"), "> 6 * 70\n420\n>");
    terminal.press(CTRL_D, "");
    terminal.ends();
    Terminal::open(&project).press(&format!("{UP}{UP}"), "> 6 * 7");
}

#[test]
fn an_entry_may_span_lines_and_is_highlighted() {
    let mut terminal = Terminal::open(&Project::drawn(TWO_ROOMS));
    terminal.press("for n = 1, 2 do\r", "> for n = 1, 2 do");
    terminal.press("print('n' .. n)\r", "print('n' .. n)");
    terminal.press("end\r", "end\nn1\nn2\n>");
    let colour = |column| terminal.screen().cell(1, column).unwrap().fgcolor();
    assert!(colour(2) != colour(6) && colour(6) == vt100::Color::Default);
}

#[test]
fn lines_typed_ahead_are_not_lost() {
    Terminal::open(&Project::drawn(TWO_ROOMS)).press("x = 20\rwait(0.1)\rx + 1\r", "> x + 1\n21\n>");
}

#[test]
fn an_unclosed_quote_is_one_error_and_the_next_entry_works() {
    let mut terminal = Terminal::open(&Project::drawn(TWO_ROOMS));
    terminal.press("print('oops)\r", "unfinished string near <eof>\n>");
    terminal.press("1 + 1\r", "2\n>");
    assert_eq!(terminal.text().matches("error").count(), 1);
}

#[test]
fn ctrl_c_cancels_the_entry_and_not_the_process() {
    let mut terminal = Terminal::open(&Project::drawn(TWO_ROOMS));
    terminal.press("half typed", "> half typed");
    terminal.press(CTRL_C, "half typed\n>");
    terminal.press(
        "bot = bots.spawn({ 1, 1, 0 }, { speed = 0.001 }) print('off') bot:move_to({ 3, 3, 0 })\r",
        "\noff",
    );
    terminal.press(CTRL_C, "cancelled\n>");
    terminal.press("(bot:status())\r", "(bot:status())\ncancelled\n>");
}

#[test]
fn ctrl_c_stops_an_entry_that_never_waits() {
    let project = Project::drawn(TWO_ROOMS);
    let mut terminal =
        Terminal::open(project.write("config/waypost.toml", "scripts.budget = 1_000_000_000_000"));
    terminal.press("print('off') while true do end\r", "\noff");
    terminal.press(CTRL_C, "stopped by Ctrl-C\n  at repl:1: in local 'entry'\n>");
}

#[test]
fn log_lines_leave_what_is_being_typed_whole() {
    let project = Project::drawn(TWO_ROOMS);
    let mut terminal = Terminal::open(&project);
    terminal.press("t = every(0.05, function() if os.remove('cue') then print('news') end end)\r", "end)\n>");
    terminal.press("1 + ", "> 1 +");
    project.write("cue", "");
    terminal.ends_with("end)\nnews\n> 1 +");
    terminal.press("2\r", "news\n> 1 + 2\n3\n>");
    terminal.press("every(0.3, sim.quit)\r", "");
    terminal.ends();
}
