-- Two teams fetch each other's flag. Attackers spread over the routes, and each team learns where it dies:
--   waypost view maps/depot.gltf scripts/flags.lua
local TEAM_SIZE = memory.team_size or 4
local SIZE = level.class().size
local REACH, SIGHT = 2 * SIZE, 12 * SIZE
local ENEMY = { red = "blue", blue = "red" }

memory.score = memory.score or { red = 0, blue = 0 }
-- Who has each team's flag.
memory.carriers = memory.carriers or {}

local base, danger = {}, {}
for team in pairs(ENEMY) do
  base[team] = level.places("flag", { team = team })[1] or level.places("spawn", { team = team })[1]
  danger[team] = costs.layer(team, { half_life = 30 })
end

---@param bot Bot
local function attack(bot)
  local enemy, wary = ENEMY[bot.team], { costs = { danger[bot.team] }, within = REACH }
  local routes = waypoints.routes(bot, base[enemy], { count = 3, costs = wary.costs })
  if #routes == 0 or bot:follow(routes[math.random(#routes)], wary) ~= "arrived" then
    return
  elseif not memory.carriers[enemy] then
    memory.carriers[enemy] = bot
    print(bot.name .. " has the " .. enemy .. " flag")
  end
  local status = bot:move_to(base[bot.team], wary)
  if memory.carriers[enemy] == bot then
    memory.carriers[enemy] = nil
    if status == "arrived" then
      memory.score[bot.team] = memory.score[bot.team] + 1
      print(string.format("%s scores: red %d, blue %d", bot.name, memory.score.red, memory.score.blue))
    end
  end
end

---Takes a post with a view of the base, and tags the first enemy that comes by.
---@param bot Bot
local function defend(bot)
  local posts = level.spots(base[bot.team], { within = 2 * SIGHT, sees = { base[bot.team] }, spacing = 4 * SIZE })
  bot:move_to(posts[math.random(#posts)], { within = REACH })
  local intruder
  repeat
    wait(0.3)
    intruder = bot:nearby(SIGHT, { enemies = true, visible = true, limit = 1 })[1]
  until intruder or not bot:alive()
  if intruder and bot:move_to(intruder, { within = REACH, timeout = 2 }) == "arrived" then
    intruder:kill("it was tagged by " .. bot.name)
  end
end

on("died", function(bot, reason)
  print(bot.name .. " is out: " .. reason)
  danger[bot.team]:add(bot, { radius = 6 * SIZE, cost = 3 })
end)

for _, team in ipairs({ "red", "blue" }) do
  for number = 1, TEAM_SIZE do
    local role = number % 4 == 1 and defend or attack
    bots.spawn(base[team], { name = team .. number, team = team }):behave(function(bot)
      while true do
        -- A random wait also keeps the bots from all planning in one frame.
        wait(bot:alive() and math.random() or 3 + math.random())
        if not bot:alive() then
          bot:respawn()
        end
        role(bot)
      end
    end)
  end
end
