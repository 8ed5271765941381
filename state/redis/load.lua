-- Read a user at one instant. KEYS: head, log, model. ARGV: a revision to reserve, or ''.
-- An unknown user is reserved, so that a forget which follows this read refuses the write.
if ARGV[1] ~= '' and redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'revision', ARGV[1])
  redis.call('EXPIRE', KEYS[1], 600)
end
return {
  redis.call('HMGET', KEYS[1], 'revision', 'format', 'born', 'header'),
  redis.call('LRANGE', KEYS[2], 0, -1),
  redis.call('HMGET', KEYS[3], 'version', 'inputs', 'data'),
}
