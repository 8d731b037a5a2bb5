-- A bot's fields. None is stored under its own name, so that every assignment comes here, and either works or is an error.

---@type Internals
local internals = ...
local meta, FIELDS, bot_field = internals.bot, internals.fields_key, internals.bot_field
local with_script_line, rawget, rawset, next, error = internals.with_script_line, rawget, rawset, next, error

local methods = meta.__index --[[@as table<string, function>]]
meta.methods = methods

local SETTERS = {
  team = methods.set_team,
  speed = methods.set_speed,
  stance = methods.set_stance,
  weight = methods.set_weight,
  gives_way = methods.give_way,
}
-- The fields that the world keeps.
local IN_WORLD = { speed = true, stance = true, weight = true, gives_way = true, radius = true }
local FIXED = "it is fixed when the bot is made, by bots.spawn"
local REFUSALS = {
  id = FIXED,
  name = FIXED,
  class = FIXED,
  radius = FIXED,
  pos = "call bot:warp(pos)",
  position = "call bot:warp(pos)",
  zone = "call bot:warp(pos)",
  velocity = "call bot:launch(velocity)",
  facing = "call bot:look_at(target) or bot:face(pos)",
  alive = "call bot:kill() or bot:respawn()",
  status = "call bot:move_to(goal) or bot:stop(), or keep your own in bot.memory",
  route = "call bot:follow(route), or keep your own in bot.memory",
}

function meta.__index(bot, key)
  local method = methods[key]
  if method then
    return method
  elseif IN_WORLD[key] then
    return bot_field(bot, key)
  end
  return rawget(bot, FIELDS)[key]
end

function meta.__newindex(bot, key, value)
  if SETTERS[key] then
    SETTERS[key](bot, value)
  elseif REFUSALS[key] then
    error(with_script_line("bot." .. key .. " cannot be assigned to: " .. REFUSALS[key]), 0)
  else
    rawset(bot, key, value)
  end
end

function meta.__pairs(bot)
  local all = {}
  for _, source in next, { rawget(bot, FIELDS), bot } do
    for key, value in next, source do
      all[key] = value
    end
  end
  all[FIELDS], all[internals.id_key] = nil, nil
  return next, all, nil
end
