-- `bot:flee`: runs to the spot that is furthest from the threats, of those that the bot gets to first and can run on from.
-- To use a copy: `local flee = require("tactics.flee")`, then `flee(bot, threats, options)`.

-- In body widths, how far a bot runs by default.
local WITHIN = 30
-- Spots are sampled about this many to the length of the run.
local SAMPLES = 8

---@param bot Bot
---@param threats Position[]
---@param options FleeOptions?
---@return Status status
---@return string? reason
local function flee(bot, threats, options)
  -- The floor's way to a spot is the one that the bot wins the race along.
  ---@type table
  local order = { via = "navmesh" }
  for key, value in pairs(options or {}) do
    order[key] = value
  end
  local beyond = order.beyond or math.huge
  local within = order.within or math.max(WITHIN * level.class({ class = bot.class }).size, 1.5 * (order.beyond or 0))
  order.within, order.beyond = nil, nil

  ---@param pos Vec
  ---@param distance number
  ---@param spot Spot
  ---@return number
  local function safety(pos, distance, spot)
    local score = math.min(spot.threat_distance, beyond) - distance / 100
    for _, layer in ipairs(order.costs or {}) do
      score = score - within * (1 - 1 / (type(layer) == "string" and costs.layer(layer) or layer):at(pos))
    end
    if not spot.dead_end then
      return score
    end
    -- Of dead ends, a hall is better than a passage.
    local _, room = navmesh.nearest_wall(pos, { class = bot.class, range = within })
    return score - 2 * within + 1.5 * (tonumber(room) or within)
  end

  local query = { within = within, away_from = threats, team = order.team, spacing = within / SAMPLES, score = safety }
  local best = level.spots(bot, query)[1]
  if not best then
    return "no_route", "there is nowhere to flee to"
  end
  return bot:move_to(best.pos, order)
end

return flee
