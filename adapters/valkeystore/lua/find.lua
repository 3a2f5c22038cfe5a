-- Returns the records of some ids, and then their evidence. ARGV: store, the ids.
return {server.call('HMGET', records, unpack(ARGV, 2)), server.call('HMGET', evidence, unpack(ARGV, 2))}
