-- Hundreds of bots roam by every means, and a watch is kept on them. All of its state outlives a reload.

local COUNT, MEANS = 300, { "waypoints", "waypoints", "grid", "flow" }
-- Seconds for which a moving bot may stay on one spot, and for which one order may last. The manual
-- allows a queue two minutes.
local LONGEST_HALT, LONGEST_ORDER = 125, 600
-- Seconds from a take-off to the end of a fall.
local LONGEST_LEAP = 3

local size = level.class().size
memory.tally = memory.tally or { silent = 0, longest_halt = 0 }
local tally = memory.tally

local function send(bot, index)
  local status, via = bot:status(), MEANS[index % #MEANS + 1]
  tally[status] = (tally[status] or 0) + 1
  if status == "died" then
    bot:respawn(level.random_point())
  end
  local items = level.places("item")
  local goal = via == "flow" and items[math.random(#items)] or level.random_point()
  bot:head_for(goal, { via = via, within = 3 * size })
  bot.memory.goal, bot.memory.via = goal, via
  bot.memory.sent, bot.memory.since, bot.memory.spot = sim.time(), sim.time(), bot:position()
end

local function watch(bot)
  local seen = bot.memory
  if bot:position():distance(seen.spot) > 2 * size then
    seen.since, seen.spot = sim.time(), bot:position()
  end
  tally.longest_halt = math.max(tally.longest_halt, sim.time() - seen.since)
  if sim.time() - seen.since > LONGEST_HALT or sim.time() - seen.sent > LONGEST_ORDER then
    tally.silent = tally.silent + 1
    print("silent: " .. bot:explain())
    bot:stop()
  end
end

on("stuck", function(bot, reason)
  if bot.memory.goal and navmesh.path(bot:position(), bot.memory.goal) then
    print("stuck, though it has a way:", bot.memory.via, bot:position(), reason, bot:history(150))
  end
end)

-- Only an obstruction that comes down in front of a leap may kill.
on("died", function(bot, reason)
  for _, site in pairs(memory.sites) do
    if sim.time() - site.since < LONGEST_LEAP and site.pos:distance(bot:position()) < 20 * size then
      return
    end
  end
  print("died, with no new obstruction near:", bot.memory.via, reason)
end)

local function note_obstructions()
  local known, sites = memory.sites or {}, {}
  for _, obstruction in ipairs(grid.obstructions()) do
    local key = tostring(obstruction.pos)
    sites[key] = known[key] or { pos = obstruction.pos, since = sim.time() }
  end
  memory.sites = sites
end

every(0.05, function()
  note_obstructions()
  for _ = 1, COUNT // 20 do
    memory.turn = (memory.turn or 0) % COUNT + 1
    local name = "roamer " .. memory.turn
    local bot = bots.get(name) or bots.spawn(level.random_point(), { name = name })
    if bot:status() == "moving" then
      watch(bot)
    else
      send(bot, memory.turn)
    end
  end
end)

on("edit", function()
  if memory.added then
    waypoints.remove(memory.added)
    memory.added = nil
  else
    memory.added = waypoints.add(level.random_point(), { link = true })
  end
  assert(waypoints.save())
end)

on("ask", function()
  emit("answer", tally, level.random_point(), level.random_point(), size)
end)

grid.obstruct({ pos = level.random_point(), radius = size })
grid.paint({ pos = level.random_point(), radius = 4 * size, cost = 3 })
