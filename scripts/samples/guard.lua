-- A guard hears a thief, sees it, loses it, searches, and goes back to its post:
--   waypost view maps/depot.gltf scripts/guard.lua
local EYES = { fov = 120, range = 14 }

local post, loot, hideout = vec(17, 0, 12), assert(level.place("item_ammo")), assert(level.place("spawn_yard"))
local guard = bots.spawn(post, { name = "guard", team = "blue" })
local thief = bots.spawn(hideout, { name = "thief", team = "red", speed = 6 })

---Blocks until the guard sees the thief.
local function until_seen()
  repeat
    wait(0.1)
  until guard:sees(thief, EYES)
end

---Looks behind the three nearest things that hide anyone from the places that it has looked from so far.
---@param from Vec
local function search(from)
  print("guard: searching")
  local looked_from = { from }
  for _ = 1, 3 do
    local spot = level.spots(guard, { within = 12, hidden_from = looked_from, limit = 1 })[1]
    if spot and guard:move_to(spot) == "arrived" then
      looked_from[#looked_from + 1] = spot.pos
      wait(0.5)
    end
  end
end

---Runs after the thief for as long as it is in sight.
local function chase()
  print("guard: halt!")
  guard:set_speed(4)
  guard:look_at(thief)
  while guard:sees(thief, EYES) do
    guard:head_for(thief)
    wait(0.1)
  end
  guard:look_at(nil)
end

guard:behave(function()
  while true do
    guard:set_speed(2.5)
    local _, _, clue = race(function()
      guard:move_to(post)
      guard:face(post + vec(1, 0, 1))
      print("guard: at my post")
      return wait_for("heard", function(hearer)
        return hearer == guard
      end)
    end, until_seen)
    print(clue and "guard: what was that?" or "guard: who goes there?")
    -- Each sighting gives a new clue, and a search that finds nothing ends the hunt.
    while true do
      if guard:sees(thief, EYES) then
        chase()
        clue = guard:last_seen(thief)
      end
      local winner = race(until_seen, function()
        guard:move_to(clue)
        search(clue)
      end)
      if winner ~= 1 then
        break
      end
    end
  end
end)

thief:behave(function()
  while true do
    thief:move_to(loot)
    level.noise(thief, { range = 30 })
    repeat
      wait(0.1)
    until thief:sees(guard, { range = 9 })
    thief:flee({ guard }, { within = 30 })
    wait(40)
  end
end)
