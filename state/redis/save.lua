-- KEYS: head, log, model. ARGV: revision read, mode, new revision, format, header, patch,
-- and perhaps a model's version, inputs and data.
local head, log, model, mode = KEYS[1], KEYS[2], KEYS[3], ARGV[2]
if redis.call('HGET', head, 'revision') ~= ARGV[1] then return 0 end
if mode == 'keep' then return 1 end
if mode == 'erase' then
  redis.call('DEL', head, log, model)
  return 1
end
-- A full Redis refuses a script at its first write or not at all.
redis.call('HSET', head, 'revision', ARGV[3], 'format', ARGV[4], 'header', ARGV[5])
if mode == 'snapshot' then
  redis.call('HSETNX', head, 'born', ARGV[3])
  redis.call('PERSIST', head)
  redis.call('DEL', log)
end
redis.call('RPUSH', log, ARGV[6])
if ARGV[7] then redis.call('HSET', model, 'version', ARGV[7], 'inputs', ARGV[8], 'data', ARGV[9]) end
return 1
