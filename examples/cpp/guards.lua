-- The guards of `yard.cpp`. Change this while the game runs, and they take it up at once.
-- The game gives this script the function `treasure`, which returns a position.

---@param guard Bot
local function guard_the_treasure(guard)
  local status, reason = guard:move_to(treasure(), { within = 2 })
  print(guard.name .. ": " .. (reason or status))
end

on("added", function(guard)
  guard:behave(guard_the_treasure)
end)
for _, guard in ipairs(bots.all()) do
  guard:behave(guard_the_treasure)
end

---The game calls this function.
---@return integer
function guards_on_watch()
  return #bots.near(treasure(), 3)
end
