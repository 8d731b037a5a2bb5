-- Small and large units, a fence, water and building.
--   waypost run maps/village.png scripts/village.lua --config config/village.toml

-- The gate between the two fences is wide enough for a villager, but not for the tower.
grid.obstruct({ pos = { 38, 9.5, 0 }, width = 0, depth = 19 })
grid.obstruct({ pos = { 38, 32.5, 0 }, width = 0, depth = 24 })
local barracks = grid.obstruct({ pos = { 12, 12, 0 }, width = 9, depth = 6, angle = 20, blocks_sight = true })
local well = grid.obstruct({ pos = { 72, 14, 0 }, radius = 1.5 })

---@type Bot[]
local villagers = {}
for number = 1, 6 do
  villagers[number] = bots.spawn(assert(grid.free_spot(barracks)), { name = "v" .. number })
end
local tower = bots.spawn({ 22, 24, 0 }, { name = "tower", class = "tower" })

---Sends each bot to a goal, and waits for all the bots.
---@param movers Bot[]
---@param goal Goal
---@param label string
local function send(movers, goal, label)
  local moves = {}
  for index, mover in ipairs(movers) do
    moves[index] = task(function()
      print(string.format("%s, %s: %s", mover.name, label, mover:move_to(goal)))
    end)
  end
  for _, move in ipairs(moves) do
    move:join()
  end
end

send(villagers, { 28, 12, 0 }, "to the green")

---@type Site
local mill = { pos = { 28, 12, 0 }, width = 6, depth = 4, angle = -30 }
print("a mill in the river?", grid.may_build({ pos = { 62, 12, 0 }, width = 6, depth = 4 }))
print("a mill on the green?", grid.may_build(mill))
while #grid.make_room(mill) > 0 do
  wait(0.5)
end
send(villagers, grid.obstruct(mill), "to the mill")

draw.path(assert(grid.path(villagers[1], well)), { color = "#f0e442" })
draw.path(assert(grid.path(tower, well)))
for _, layer in ipairs({ "navcells", "regions", "pov" }) do
  draw.picture("village-" .. layer .. ".png", { layer = layer })
end
draw.picture("village-tower.png", { layer = "navcells", class = "tower" })

local hauling = task(send, { tower }, well, "to the well")
send(villagers, well, "to the well")
hauling:join()
