-- Waypost runs this script, not LÖVE. Save a change while the game runs, and the chasers use it at once.

---@param chaser Bot
local function chase(chaser)
  chaser:behave(function(bot)
    while true do
      if bot:move_to(assert(bots.get("player")), { within = 0.9, via = "waypoints" }) == "arrived" then
        emit("caught", bot)
      end
      wait(0.5)
    end
  end)
end

for _, chaser in ipairs(bots.all({ team = "chasers" })) do
  chase(chaser)
end

on("added", function(bot)
  if bot.team == "chasers" then
    chase(bot)
  end
end)
