std = "lua54"
max_line_length = 120
max_comment_line_length = false
read_globals = {
  "bots", "draw", "emit", "every", "help", "level", "on", "race", "recorder", "sim", "task", "timeout",
  "vec", "wait", "wait_for", "waypoints"
}
globals = { "memory" }
-- Definitions declare globals and never use their arguments.
files["scripts/types"] = { ignore = { "121", "122", "212", "241" } }
