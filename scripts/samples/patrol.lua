-- A guard walks from item to item, for ever.

local guard = bots.spawn(level.places("spawn")[1], { name = "guard" })

guard:behave(function(bot)
  while true do
    for _, item in ipairs(level.places("item")) do
      local status, reason = bot:move_to(item)
      print(string.format("%.1f s: %s: %s", sim.time(), item.name, reason or status))
      wait(2)
    end
    wait()
  end
end)
