-- One bot crosses the level. Editor completion comes from scripts/types/waypost.lua.

local scout = bots.spawn(level.places("spawn")[1], { name = "scout" })

for _, item in ipairs(level.places("item")) do
  local status, reason = scout:move_to(item)
  print(string.format("%5.1f s  %s: %s", sim.time(), item.name, reason or status))
end
