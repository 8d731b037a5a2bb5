-- A thousand bots that look for enemies quickly and choose errands slowly.

local BOTS, SECONDS = 1000, 60
local thoughts, busiest = 0, 0

---@param bot Bot
local function look(bot)
  thoughts = thoughts + 1
  local enemy = bot:nearby(1.5, { enemies = true, fov = 120, limit = 1 })[1]
  bot.memory.last_seen = enemy and enemy:position() or bot.memory.last_seen
end

---@param bot Bot
local function plan(bot)
  thoughts = thoughts + 1
  bot:head_for(math.random() < 0.2 and bot.memory.last_seen or assert(level.random_point()))
end

for number = 1, BOTS do
  local bot = bots.spawn(assert(level.random_point()), { team = number % 2 == 0 and "red" or "blue" })
  bot:think({ quick = look, slow = plan })
end

wait(5)
thoughts = 0
every(0, function()
  busiest, thoughts = math.max(busiest, thoughts), 0
end)
sim.profile({ reset = true })
print("warmed up")
local started = os.clock()
wait(SECONDS)
for _, row in ipairs(sim.profile()) do
  if row.at == "(moving the bots)" then
    print(os.clock() - started, row.total_ms / 1000, busiest)
  end
end
sim.quit()
