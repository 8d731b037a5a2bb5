-- Two teams fetch each other's flag from its base. A bot in the enemy's half can be tagged, and
-- then drops the flag and starts again. Each bot runs `react` often and `plan` seldom.

local TEAM_SIZE, REACH = 3, 1.2
local ENEMY = { red = "blue", blue = "red" }

memory.score = memory.score or { red = 0, blue = 0 }
memory.carriers = memory.carriers or {}

---@param team string
---@return Place
local function base(team)
  return level.places("flag", { team = team })[1] or level.places("spawn", { team = team })[1]
end

---@param bot Bot
local function plan(bot)
  local thief = memory.carriers[bot.team]
  if memory.carriers[ENEMY[bot.team]] == bot then
    bot:head_for(base(bot.team))
  elseif bot.memory.defends then
    bot:head_for(thief or base(bot.team), { within = REACH })
  else
    local detours = level.places("item")
    bot:head_for(math.random() < 0.2 and detours[math.random(#detours + 1)] or base(ENEMY[bot.team]))
  end
end

---@param bot Bot
local function react(bot)
  local pos, enemy = bot:position(), ENEMY[bot.team]
  if not memory.carriers[enemy] and pos:distance(base(enemy)) < REACH then
    memory.carriers[enemy] = bot
    print(bot.name .. " has the " .. enemy .. " flag")
    plan(bot)
  elseif memory.carriers[enemy] == bot and pos:distance(base(bot.team)) < REACH then
    memory.carriers[enemy] = nil
    memory.score[bot.team] = memory.score[bot.team] + 1
    print(string.format("%s scores: red %d, blue %d", bot.name, memory.score.red, memory.score.blue))
  elseif bot.memory.defends and pos:distance(base(bot.team)) < pos:distance(base(enemy)) then
    local intruder = bot:nearby(REACH, { enemies = true, fov = 120 })[1]
    if intruder then
      intruder:kill("it was tagged by " .. bot.name)
    end
  end
end

on("died", function(bot, reason)
  print(bot.name .. " is out: " .. reason)
  if memory.carriers[ENEMY[bot.team]] == bot then
    memory.carriers[ENEMY[bot.team]] = nil
  end
end)

every(5, function()
  for _, bot in ipairs(bots.all()) do
    if not bot:alive() then
      bot:respawn()
    end
  end
end)

for _, team in ipairs({ "red", "blue" }) do
  for number = 1, TEAM_SIZE do
    local bot = bots.spawn(base(team), { name = team .. number, team = team })
    bot.memory.defends = number == 1
    bot:think({ quick = react, slow = plan })
  end
end
