-- Walk round the arena with the arrow keys, which records waypoints. Press Space, and bots chase you along them.
--   love examples/love
-- `waypost` has to be on the path, or named by WAYPOST. With AUTOPLAY set, the game plays itself without a window.

local Client = require("waypost_client")

local SCALE, RADIUS, PLAYER_SPEED, CHASER_SPEED = 40, 0.3, 6, 4
local TOUR =
  { { 3, 6 }, { 8, 6 }, { 8, 2 }, { 18, 2 }, { 18, 5 }, { 13, 5 }, { 13, 8 }, { 18, 8 }, { 18, 11 }, { 9, 11 } }

---@class Runner
---@field id integer?
---@field x number
---@field y number

---@type WaypostClient
local waypost
---@type Runner
local player = { x = 3, y = 2 }
---@type table<integer, Runner>
local chasers = {}
local rows, waypoints, catches = {}, {}, 0

---@param x number
---@param y number
---@return boolean
local function fits(x, y)
  for _, corner in ipairs({ { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 } }) do
    local column = math.floor(x + corner[1] * RADIUS) + 1
    if rows[math.floor(y + corner[2] * RADIUS) + 1]:sub(column, column) == "@" then
      return false
    end
  end
  return true
end

---The game's own physics: a box that slides along walls.
---@param runner Runner
---@param dx number
---@param dy number
local function slide(runner, dx, dy)
  runner.x = runner.x + (fits(runner.x + dx, runner.y) and dx or 0)
  runner.y = runner.y + (fits(runner.x, runner.y + dy) and dy or 0)
end

local function release_chasers()
  waypost:call("finish_recording")
  player.id = waypost:call("add_bot", { name = "player", pos = { player.x, player.y, 0 } }).id
  for y = 2, 4 do
    local id = waypost:call("add_bot", { team = "chasers", pos = { 3, y, 0 }, speed = CHASER_SPEED }).id
    chasers[id] = { id = id, x = 3, y = y }
  end
end

---@param dt number
---@param dx number
---@param dy number
local function step(dt, dx, dy)
  local stride = PLAYER_SPEED * dt / math.max(math.sqrt(dx * dx + dy * dy), 1)
  slide(player, dx * stride, dy * stride)
  if not player.id then
    waypost:call("record", { pos = { player.x, player.y, 0 }, dt = dt })
  end
  local bodies = { player.id and { id = player.id, pos = { player.x, player.y, 0 } } }
  for id, chaser in pairs(chasers) do
    bodies[#bodies + 1] = { id = id, pos = { chaser.x, chaser.y, 0 } }
  end
  for _, intent in ipairs(waypost:call("tick", { dt = dt, bodies = bodies }).intents) do
    if chasers[intent.id] then
      slide(chasers[intent.id], intent.velocity[1] * dt, intent.velocity[2] * dt)
    end
  end
end

local function autoplay()
  for _, corner in ipairs(TOUR) do
    while math.abs(corner[1] - player.x) + math.abs(corner[2] - player.y) > 0.3 do
      step(0.01 + 0.03 * math.random(), 4 * (corner[1] - player.x), 4 * (corner[2] - player.y))
    end
  end
  release_chasers()
  for _ = 1, 1200 do
    step(0.01 + 0.03 * math.random(), 0, 0)
  end
  for _, chaser in pairs(chasers) do
    print(string.format("a chaser is %.2f away", math.sqrt((chaser.x - player.x) ^ 2 + (chaser.y - player.y) ^ 2)))
  end
  print(string.format("%d waypoints, %d catches", #waypoints, catches))
  love.event.quit()
end

function love.load()
  for row in love.filesystem.read("arena.map"):gmatch("[@.]+") do
    rows[#rows + 1] = row
  end
  local folder = love.filesystem.getSource()
  local command = '%s serve "%s/arena.map" "%s/chase.lua" --config "%s/waypost.toml" --class runner'
  waypost = Client.launch(command:format(os.getenv("WAYPOST") or "waypost", folder, folder, folder))
  waypost:call("subscribe", { events = { "waypoint", "caught" } })
  function waypost.on_event(event, args)
    if event == "waypoint" then
      waypoints[#waypoints + 1] = args[2]
    else
      catches = catches + 1
    end
  end
  if not love.graphics then
    autoplay()
  end
end

---@param dt number
function love.update(dt)
  ---@param key string
  ---@return integer
  local function held(key)
    return love.keyboard.isDown(key) and 1 or 0
  end
  step(math.min(dt, 0.05), held("right") - held("left"), held("down") - held("up"))
end

---@param key string
function love.keypressed(key)
  if key == "space" and not player.id then
    release_chasers()
  end
end

function love.draw()
  local graphics = love.graphics
  graphics.setColor(0.25, 0.3, 0.4)
  for y, row in ipairs(rows) do
    for x in row:gmatch("()@") do
      graphics.rectangle("fill", (x - 1) * SCALE, (y - 1) * SCALE, SCALE, SCALE)
    end
  end
  graphics.setColor(1, 1, 1)
  graphics.print(player.id and "Caught: " .. catches or "Walk with the arrows. Space lets the chasers loose.", 12, 12)
  for _, pos in ipairs(waypoints) do
    graphics.circle("line", pos[1] * SCALE, pos[2] * SCALE, 4)
  end
  graphics.setColor(0.9, 0.6, 0)
  for _, chaser in pairs(chasers) do
    graphics.circle("fill", chaser.x * SCALE, chaser.y * SCALE, RADIUS * SCALE)
  end
  graphics.setColor(0.35, 0.7, 0.9)
  graphics.circle("fill", player.x * SCALE, player.y * SCALE, RADIUS * SCALE)
end

function love.quit()
  waypost:close()
end
