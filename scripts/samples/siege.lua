-- An army of soldiers and slow, wide rams marches through a pass in formation, and surrounds a keep:
--   waypost view maps/pass.toml scripts/siege.lua
local SOLDIERS, RAMS = 32, 4

local camp, valley = assert(level.place("camp")), assert(level.place("valley"))
local keep = grid.obstruct({ pos = assert(level.place("keep")), width = 10, depth = 8, angle = 20 })

local army = {}
for number = 1, SOLDIERS + RAMS do
  local pos = camp.pos + vec(number % 6 * 2 - 5, number // 6 * 2 - 6, 0)
  local is_ram = number > SOLDIERS
  army[number] = bots.spawn(pos, {
    name = (is_ram and "ram " or "soldier ") .. number,
    team = is_ram and "rams" or "soldiers",
    radius = is_ram and 0.8 or 0.4,
    speed = is_ram and 3 or 5,
    weight = is_ram and 6 or 1,
  })
end

---@param what string
---@param status Status
---@param reason string?
local function report(what, status, reason)
  print(string.format("%s: %s after %.0f s", what, reason or status, sim.time()))
end

report("the march", bots.move_to(army, valley, { formation = "box", spacing = 2 }))
draw.picture("siege-formed.png")
report("the siege", bots.surround(army, keep))
draw.picture("siege-end.png")
