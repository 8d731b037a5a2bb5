-- Each test runs in a world of its own:
--   waypost test maps/depot.gltf tests --seeds 1..20

test("a bot gets from a spawn to any item", function()
  local spawns, items = level.places("spawn"), level.places("item")
  local bot = bots.spawn(spawns[math.random(#spawns)], { name = "scout" })
  local status, reason = bot:move_to(items[math.random(#items)])
  assert(status == "arrived", reason)
end)

test("a bot finds another way when the west stairs are barred", function()
  local bot = bots.spawn(level.place("spawn_yard"), { name = "scout" })
  bot:head_for(level.place("flag"))
  wait(math.random())
  grid.obstruct({ pos = { 2, 1.6, 14 }, width = 5, depth = 0.5 })
  local status, reason = bot:move_to(level.place("flag"))
  assert(status == "arrived", reason)
end)
