-- Add a page, unless its user was forgotten or it exists. ARGV: born, the page's name, its data.
if redis.call('HGET', KEYS[1], 'born') ~= ARGV[1] then return 0 end
return redis.call('HSETNX', KEYS[1], ARGV[2], ARGV[3])
