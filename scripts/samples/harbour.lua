-- A switch, a gate, a ferry and a vent. The bot is told only where to go.
--   waypost run maps/harbour.gltf scripts/harbour.lua --config config/harbour.toml

local gate = assert(level.fixture("Gate"))
local home, cargo = assert(level.place("spawn")), assert(level.place("item_cargo"))
local smuggler = assert(bots.spawn(home, { name = "smuggler", team = "smugglers" }))

on("fixture", function(fixture, state, bot)
  if fixture == gate and state == "opening" then
    print((bot and bot.name or "the script") .. " opens the gate")
  end
end)

print(navmesh.explain(smuggler, cargo))
print("to the cargo:", smuggler:move_to(cargo))

-- The alarm locks the gate to all but the guards, so there is no way home.
gate:lock({ "guards" })
print("home, past the alarm:", smuggler:move_to(home))

gate:unlock()
print("home:", smuggler:move_to(home))
