-- Stairs that pass behind a walkway, in a 2D room.
--   waypost run maps/stairs.toml scripts/stairs.lua

local actor = bots.spawn(assert(level.place("door")), { name = "actor", speed = 12 })
local crossing = vec(30, 19.5, 0)

-- A game would change the sprite's depth here.
on("zone", function(bot, entered, left)
  print(string.format("%s goes from the %s to the %s at %s", bot.name, left, entered, bot:position()))
end)

---Walks to a point on the screen. If the point is in two zones, the actor's own zone wins.
---@param point Vec
local function click(point)
  local goal = assert(zones.pick(point, actor))
  draw.path(assert(grid.path(actor, goal)))
  print(string.format("%s at %s, on the %s", actor:move_to(goal), point, actor:zone()))
end

click(crossing)
print("may it step off the side, onto the walkway?", actor:may_be_at({ 38, 19.5, 0 }))
click(assert(level.place("balcony")).pos)
click(crossing)
draw.picture("stairs.png", { layer = "zones" })
