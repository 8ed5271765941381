-- Read a user who is new, or in format 1, at one instant. KEYS: the user's hash, then format 1's
-- log and model. ARGV: a revision to reserve, or ''.
-- An unknown user is reserved, so that a forget which follows this read refuses the write.
if ARGV[1] ~= '' and redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'revision', ARGV[1])
  redis.call('EXPIRE', KEYS[1], 600)
end
return {
  redis.call('HGETALL', KEYS[1]),
  redis.call('LRANGE', KEYS[2], 0, -1),
  redis.call('HGET', KEYS[3], 'data'),
}
