-- What every script on a shard begins with. ARGV[1] is the id of the store that the caller opened.
local state, records, evidence, editions, order, accounts, reviews, events = unpack(KEYS)

local function ours() return server.call('HGET', state, 'store') == ARGV[1] end

-- An entry's id begins with the count of all the bytes so far, which lets the stream be trimmed by
-- size. After each comes a small mark for a reader to rest on, whose id ends in a random number.
local function append(fields, size, random)
  local offset = string.format('%.0f-', server.call('HINCRBY', state, 'offset', size + 64))
  if #fields > 0 then server.call('XADD', events, offset .. '0', unpack(fields)) end
  server.call('XADD', events, offset .. random, '', '')
end
