std = "lua54"
max_line_length = 120
max_comment_line_length = false
read_globals = {
  "bots", "costs", "draw", "emit", "every", "flow", "generator", "grid", "help", "level", "navmesh", "on", "pov", "race", "recorder", "sim",
  "task", "test", "timeout", "vec", "wait", "wait_for", "waypoints", "zones"
}
globals = { "memory" }
-- Definitions declare globals and never use their arguments.
files["scripts/types"] = { ignore = { "121", "122", "212", "241" } }
files["examples/cpp"] = { read_globals = { "treasure" }, globals = { "guards_on_watch" } }
files["examples/love"] = { std = "luajit+love" }
