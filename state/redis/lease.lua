-- Renew a lease, or with no new value end it, unless another process has taken it meanwhile.
-- KEYS: the lease. ARGV: the holder's name, then a new value and how long it lasts.
local holder = redis.call('GET', KEYS[1])
if holder and string.sub(holder, 1, #ARGV[1]) ~= ARGV[1] then return 0 end
if ARGV[2] then
  redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
else
  redis.call('DEL', KEYS[1])
end
return 1
