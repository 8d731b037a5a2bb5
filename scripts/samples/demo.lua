-- Two bots cross the depot by the recorded waypoints, and a route explains itself.

local errands = {
  { name = "scout", from = "spawn_yard", to = "item_armour", color = "#f0e442" },
  { name = "porter", from = "spawn_workshop", to = "item_health", color = "#ff8a65" },
}

print()
print(
  waypoints.explain(assert(level.place("spawn_yard")), assert(level.place("flag")), { through = vec(34.8, 1.6, 13) })
)
print()

for _, errand in ipairs(errands) do
  local bot = bots.spawn(assert(level.place(errand.from)), { name = errand.name })

  bot:behave(function()
    local started, last = sim.time(), bot:position()
    local tracks = every(0.1, function()
      draw.line(last, bot, { color = errand.color })
      last = bot:position()
    end)
    local status = bot:move_to(assert(level.place(errand.to)))
    tracks:cancel()
    print(
      string.format(
        "%s, from %s to %s: %s after %.1f s",
        bot.name,
        errand.from,
        errand.to,
        status,
        sim.time() - started
      )
    )
  end)
end
