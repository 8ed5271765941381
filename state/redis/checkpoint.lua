-- Move a partition's checkpoint on, unless Redis has lost what came before.
-- KEYS: checkpoints. ARGV: the batch's witness or '', and then for each partition: number,
-- offset begun at, next offset, millis.
local whole = 1
for i = 2, #ARGV, 4 do
  local offset, millis = string.match(redis.call('HGET', KEYS[1], ARGV[i]) or '0 0', '(%d+) (%d+)')
  local lost = ARGV[1] ~= '' and redis.call('HGET', KEYS[1], 'witness' .. ARGV[i]) ~= ARGV[1]
  if lost or tonumber(offset) < tonumber(ARGV[i + 1]) then
    whole = 0
  elseif tonumber(ARGV[i + 3]) > tonumber(millis) then
    redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 2] .. ' ' .. ARGV[i + 3])
  elseif tonumber(ARGV[i + 2]) > tonumber(offset) then
    redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 2] .. ' ' .. millis)
  end
end
return whole
