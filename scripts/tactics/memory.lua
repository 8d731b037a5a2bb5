-- Where each bot last saw each other: the memory behind `bot:last_seen`.
-- To use a copy: `local recall = require("tactics.memory")`, and call `recall.note` whenever one bot sees another.

local recall = {}

-- Weak keys let a bot that has been removed be forgotten.
local WEAK = { __mode = "k" }
---@type table<Bot, table<Bot, {pos: Vec, time: number}>>
local sightings = setmetatable({}, WEAK)

---@param bot Bot
---@param other Bot
function recall.note(bot, other)
  sightings[bot] = sightings[bot] or setmetatable({}, WEAK)
  sightings[bot][other] = { pos = other:position(), time = sim.time() }
end

---@param bot Bot
---@param other Bot
---@return Vec? pos
---@return number? time
function recall.last_seen(bot, other)
  local sighting = sightings[bot] and sightings[bot][other]
  if not sighting then
    return nil, nil
  end
  return vec(sighting.pos), sighting.time
end

return recall
