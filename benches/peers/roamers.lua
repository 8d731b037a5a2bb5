-- 32 bots for the benchmark of traces. `--set habit=chase` has half of them give a new order in every tick.

local RANGE = 2 * level.class().size

local spots = waypoints.all()

---@return Vec
local function any_spot()
  return spots[math.random(#spots)].pos
end

---@param bot Bot
local function roam(bot)
  while true do
    local status = bot:move_to(any_spot())
    bot:log(status)
    if status == "died" then
      bot:respawn()
    end
    wait(0.2)
  end
end

---@param bot Bot
---@param quarry Bot
local function chase(bot, quarry)
  while true do
    bot:head_for(quarry:position(), { within = RANGE })
    wait()
  end
end

for _ = 1, 16 do
  local first, second = assert(bots.spawn(any_spot())), assert(bots.spawn(any_spot()))
  first:behave(roam)
  second:behave(sim.args.habit == "chase" and chase or roam, first)
end
