-- Saves each record that is stored as expected, and returns a 1 or a 0 for it. ARGV: store, random,
-- whether this goes past the journal, the count of editions, two for each of those, and then six for each record.
local first = 5 + 2 * ARGV[4]
for i = 5, first - 1, 2 do
  if ARGV[i + 1] ~= '' then
    server.call('HSET', editions, ARGV[i], ARGV[i + 1]:sub(2))
  elseif server.call('HEXISTS', editions, ARGV[i]) == 0 then
    return server.error_reply('NOEDITION the shard lacks an edition')
  end
end

local ids = {}
for i = first, #ARGV, 6 do ids[#ids + 1] = ARGV[i] end
local stored = server.call('HMGET', records, unpack(ids))

local function add(list, a, b)
  local n = #list
  list[n + 1], list[n + 2] = a, b
end

local saved, written, values, proofs, byTime, byAccount, news, size = {}, {}, {}, {}, {}, {}, {}, 0
for k = 1, #ids do
  local i = first + 6 * (k - 1)
  local id, value, expected, account, proof, known = unpack(ARGV, i, i + 5)
  local old = written[id] or stored[k]
  if expected == '*' or expected == (old and old:sub(1, HEADER_SIZE) or '') then
    saved[k], written[id] = '1', value
    add(values, id, value)
    requeue(id, old, value)
    if not old then
      local place = value:sub(1, POSITION_SIZE) .. id
      add(byTime, '0', place)
      add(byAccount, '0', account .. place)
    end
    if proof ~= '' then add(proofs, id, proof:sub(2)) end
    if known ~= '' then
      add(news, known, value)
      size = size + #value
    end
  else
    saved[k] = '0'
  end
end

if #values > 0 then server.call('HSET', records, unpack(values)) end
if #proofs > 0 then server.call('HSET', evidence, unpack(proofs)) end
if #byTime > 0 then
  server.call('ZADD', order, unpack(byTime))
  server.call('ZADD', accounts, unpack(byAccount))
end
if ARGV[3] == '1' then -- which leaves a gap for a daemon that was cut off meanwhile
  server.call('UNLINK', events)
  append({}, 0, ARGV[2])
elseif #news > 0 then
  append(news, size, ARGV[2])
end
return table.concat(saved)
