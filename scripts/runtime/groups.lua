-- Waiting for the orders of a whole group.

---@type Internals
local internals = ...
local await_order, order_status, cancel_order = internals.await_order, internals.order_status, internals.cancel_order
local order_all, wait, rawget = bots.move_to, wait, rawget

-- Unfinished orders are cancelled when the wait for them ends, however it ends.
local orders_meta = {}

---@param orders {ids: integer[], numbers: integer[], done: integer}
function orders_meta.__close(orders)
  for index = orders.done + 1, #orders.numbers do
    cancel_order(orders.ids[index], orders.numbers[index])
  end
end

---@diagnostic disable-next-line: duplicate-set-field
function _G.bots.move_to(group, goal, options)
  local numbers = order_all(group, goal, options)
  local ids, members = {}, {}
  for index = 1, #numbers do
    members[index] = rawget(group, index)
    ids[index] = rawget(members[index], "id")
  end
  local orders <close> = setmetatable({ ids = ids, numbers = numbers, done = 0 }, orders_meta)

  -- A member that has arrived may get a new order before the others arrive, so note each arrival at once.
  local arrived = {}
  local _ <close> = on("arrived", function(bot)
    arrived[bot] = true
  end)
  wait()
  local first_status, first_reason = "arrived", nil
  local stragglers = {}
  for index, id in ipairs(ids) do
    local status, reason = order_status(id, numbers[index])
    if status == "moving" then
      status, reason = await_order(id, numbers[index])
    end
    orders.done = index
    if status ~= "arrived" and not arrived[members[index]] then
      stragglers[#stragglers + 1] = members[index]
      if #stragglers == 1 then
        first_status, first_reason = status, reason
      end
    end
  end
  return first_status, first_reason, stragglers
end
