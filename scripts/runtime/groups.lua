-- Waiting for the orders of a whole group.

---@type Internals
local internals = ...
local await, status_of, withdraw = internals.await_order, internals.order_status, internals.withdraw
local order_all, wait, rawget = bots.move_to, wait, rawget

-- The orders that are still under way end when the wait for them does, however it ends.
local under_way = {}

---@param orders {ids: integer[], numbers: integer[], done: integer}
function under_way.__close(orders)
  for index = orders.done + 1, #orders.numbers do
    withdraw(orders.ids[index], orders.numbers[index])
  end
end

---@diagnostic disable-next-line: duplicate-set-field
function _G.bots.move_to(group, goal, options)
  local numbers, ids, members = order_all(group, goal, options), {}, {}
  for index = 1, #numbers do
    members[index] = rawget(group, index)
    ids[index] = rawget(members[index], "id")
  end
  local orders <close> = setmetatable({ ids = ids, numbers = numbers, done = 0 }, under_way)

  -- A member that has arrived may be sent on before the last is in, so its arrival is noted as it comes.
  local arrived = {}
  local _ <close> = on("arrived", function(bot)
    arrived[bot] = true
  end)
  wait()
  local outcome, why, stragglers = "arrived", nil, {}
  for index, id in ipairs(ids) do
    local status, reason = status_of(id, numbers[index])
    if status == "moving" then
      status, reason = await(id, numbers[index])
    end
    orders.done = index
    if status ~= "arrived" and not arrived[members[index]] then
      stragglers[#stragglers + 1] = members[index]
      if #stragglers == 1 then
        outcome, why = status, reason
      end
    end
  end
  return outcome, why, stragglers
end
