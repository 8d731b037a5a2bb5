-- Two armies cross one bridge in opposite directions:
--   waypost run maps/bridge.toml scripts/armies.lua

local COLUMNS, ROWS = 20, 20

-- Bots wade through the marsh only if the way round it is four times as long.
grid.paint({ pos = { 84, 22, 0 }, radius = 6, cost = 4 })

---@param team string
---@param camp Place
---@return Bot[]
local function spawn_army(team, camp)
  local army = {}
  for index = 0, COLUMNS * ROWS - 1 do
    local pos = camp.pos + vec(index % COLUMNS - COLUMNS / 2, index // COLUMNS - ROWS / 2, 0)
    army[#army + 1] = bots.spawn(pos, { name = team .. " " .. index, team = team, radius = 0.4 })
  end
  return army
end

---@param team string
---@param from string
---@param to string
---@return Handle
local function march(team, from, to)
  return task(function()
    local army = spawn_army(team, assert(level.place(from)))
    local status, reason = bots.move_to(army, assert(level.place(to)))
    print(string.format("%s, %d strong: %s after %.1f s", team, #army, reason or status, sim.time()))
  end)
end

local blue, gold = march("blue", "west camp", "east hill"), march("gold", "east camp", "west hill")

wait(14)
local field = assert(flow.field(assert(level.place("east hill"))))
for _, layer in ipairs({ "arrows", "sight", "portals", "costs" }) do
  draw.picture("armies-" .. layer .. ".png", { layer = layer, field = field })
end

blue:join()
gold:join()
wait(3)
draw.picture("armies-end.png", { layer = "costs" })
