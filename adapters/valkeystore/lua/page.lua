-- Returns the first records in a range of an index. ARGV: store, the account's bytes or '', and then
-- the rest of a ZRANGE.
local ids = server.call('ZRANGE', ARGV[2] == '' and order or accounts, unpack(ARGV, 3))
if #ids == 0 then return ids end
local start = #ARGV[2] + POSITION_SIZE + 1
for i = 1, #ids do ids[i] = ids[i]:sub(start) end
return server.call('HMGET', records, unpack(ids))
