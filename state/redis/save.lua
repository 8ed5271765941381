-- KEYS: the user's hash, then format 1's log and model. ARGV: revision read, mode, new revision,
-- format, header, and then the name and the data of each page. An empty page is deleted.
local user, mode = KEYS[1], ARGV[2]
local stored = redis.call('HMGET', user, 'revision', 'format')
if stored[1] ~= ARGV[1] then return 0 end
if mode == 'keep' then return 1 end
if mode == 'erase' then
  redis.call('DEL', user, KEYS[2], KEYS[3])
  return 1
end
-- A full Redis refuses a script at its first write or not at all.
redis.call('HSET', user, 'revision', ARGV[3], 'format', ARGV[4], 'header', ARGV[5])
if stored[2] ~= ARGV[4] then
  redis.call('HSETNX', user, 'born', ARGV[3])
  redis.call('PERSIST', user)
  redis.call('DEL', KEYS[2], KEYS[3])
end
for i = 6, #ARGV, 2 do
  if ARGV[i + 1] == '' then
    redis.call('HDEL', user, ARGV[i])
  else
    redis.call('HSET', user, ARGV[i], ARGV[i + 1])
  end
end
return 1
