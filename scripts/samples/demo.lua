-- Two bots cross the depot by the recorded waypoints, and a route explains itself.

local trips = {
  { name = "scout", from = "spawn_yard", to = "item_armour", color = "#f0e442" },
  { name = "porter", from = "spawn_workshop", to = "item_health", color = "#ff8a65" },
}

print()
print(
  waypoints.explain(assert(level.place("spawn_yard")), assert(level.place("flag")), { through = vec(34.8, 1.6, 13) })
)
print()

for _, trip in ipairs(trips) do
  local bot = bots.spawn(assert(level.place(trip.from)), { name = trip.name })

  bot:behave(function()
    local started, last = sim.time(), bot:position()
    local tracks = every(0.1, function()
      draw.line(last, bot, { color = trip.color })
      last = bot:position()
    end)
    local status = bot:move_to(assert(level.place(trip.to)))
    tracks:cancel()
    print(
      string.format("%s, from %s to %s: %s after %.1f s", bot.name, trip.from, trip.to, status, sim.time() - started)
    )
  end)
end
