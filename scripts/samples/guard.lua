-- A guard stands at its post, chases any intruder that it sees, and goes back.

local SIGHT = { enemies = true, fov = 140, limit = 1 }
local RANGE, CHASE_SECONDS = 14, 8

local post = assert(level.place("flag"))
local guard = bots.spawn(post, { name = "guard", team = "blue", speed = 6 })
local thief = bots.spawn(level.places("spawn")[1], { name = "thief", team = "red" })

---Blocks until an intruder is in sight.
---@param bot Bot
---@return Bot
local function wait_for_intruder(bot)
  while true do
    local intruder = bot:nearby(RANGE, SIGHT)[1]
    if intruder then
      return intruder
    end
    wait(0.15)
  end
end

guard:behave(function(bot)
  while true do
    bot:move_to(post)
    bot:face(post.pos + vec(0, 0, 1))
    print("guard: at my post")
    local intruder = wait_for_intruder(bot)
    print("guard: halt, " .. intruder.name)
    if bot:move_to(intruder, { timeout = CHASE_SECONDS }) == "arrived" then
      intruder:kill("the guard caught it")
    end
  end
end)

thief:behave(function(bot)
  while true do
    local status, reason = bot:move_to(post)
    print("thief: " .. (reason or status))
    wait(3)
    bot:respawn()
  end
end)
