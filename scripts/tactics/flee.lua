-- `bot:flee`: runs to the spot that is furthest from the threats, of those that the bot gets to first and can run on from.
-- To use a copy: `local flee = require("tactics.flee")`, then `flee(bot, threats, options)`.

-- In body widths, how far a bot runs by default.
local WITHIN = 30
-- Spots are sampled about this many to the length of the run.
local SAMPLES = 8
-- In body widths, how much room to dodge in is enough.
local ROOM = 5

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
  local size, beyond = level.class({ class = bot.class }).size, order.beyond or math.huge
  local within = order.within or math.max(WITHIN * size, 1.5 * (order.beyond or 0))
  order.within, order.beyond = nil, nil

  local at_start = 0
  ---@param pos Vec
  ---@param distance number
  ---@param spot Spot
  ---@return number?
  local function safety(pos, distance, spot)
    local score = math.min(spot.threat_distance, beyond) - distance / 100 - within * (1 - 1 / math.max(spot.cost, 1))
    at_start = distance == 0 and spot.threat_distance or at_start
    if not spot.dead_end then
      return score
    elseif spot.threat_distance < at_start then
      return nil
    end
    -- Of dead ends, a hall is better than a passage.
    local _, room = navmesh.nearest_wall(pos, { class = bot.class, range = ROOM * size })
    return score - 2 * within + 1.5 * (tonumber(room) or (ROOM * size))
  end

  local best = level.spots(bot, {
    within = within,
    away_from = threats,
    spacing = within / SAMPLES,
    score = safety,
    costs = order.costs,
    avoid = order.avoid,
    team = order.team,
  })[1]
  if not best then
    return "no_route", "there is nowhere to flee to"
  end
  return bot:move_to(best.pos, order)
end

return flee
