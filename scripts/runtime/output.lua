-- `print`, `io.write` and the like go through the host, a whole line at a time.

---@type Internals
local internals = ...
local write_line, concat, find, sub = internals.write_line, table.concat, string.find, string.sub

---@param name "stdout"|"stderr"
---@return table
local function new_stream(name)
  local kind = name == "stderr" and "note" or "print"
  local stream, unfinished = {}, ""

  function stream.write(self, ...)
    local text, from = unfinished .. concat({ ... }), 1
    local stop = find(text, "\n", from, true)
    while stop do
      write_line(sub(text, from, stop - 1), kind)
      from = stop + 1
      stop = find(text, "\n", from, true)
    end
    unfinished = sub(text, from)
    return self
  end

  ---Writes any unfinished text from `write`, then `line`, as one line.
  ---@param line string?
  function stream.end_line(line)
    if line or unfinished ~= "" then
      write_line(unfinished .. (line or ""), kind)
      unfinished = ""
    end
  end

  -- Lines are never held back, so `flush` and `setvbuf` have nothing to do.
  function stream.flush(self)
    return self
  end
  stream.setvbuf = stream.flush
  return stream
end

local stdout, stderr = new_stream("stdout"), new_stream("stderr")
internals.stdout, internals.stderr = stdout, stderr

function internals.flush_output()
  stdout.end_line()
  stderr.end_line()
end

function _G.print(...)
  local words = { ... }
  for index = 1, select("#", ...) do
    words[index] = tostring(words[index])
  end
  stdout.end_line(concat(words, "\t"))
end

function _G.warn(...)
  stderr.end_line()
  write_line(concat({ ... }), "warning")
end
