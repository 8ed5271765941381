-- Replace a model, unless its user was forgotten or another trainer was quicker.
-- KEYS: head, log, model. ARGV: born, version read, then the new version, inputs and data.
if redis.call('HGET', KEYS[1], 'born') ~= ARGV[1] then return 0 end
if (redis.call('HGET', KEYS[3], 'version') or '') ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[3], 'version', ARGV[3], 'inputs', ARGV[4], 'data', ARGV[5])
return 1
