-- Deletes records, but none whose id has been used anew, and returns how many. ARGV: store, and then
-- the id, position and account of each.
local count = 0
for i = 2, #ARGV, 3 do
  local id, place = ARGV[i], ARGV[i + 1] .. ARGV[i]
  if server.call('ZREM', order, place) == 1 then
    server.call('ZREM', accounts, ARGV[i + 2] .. place)
    requeue(id, server.call('HGET', records, id), false)
    server.call('HDEL', records, id)
    server.call('HDEL', evidence, id)
    count = count + 1
  end
end
return count
