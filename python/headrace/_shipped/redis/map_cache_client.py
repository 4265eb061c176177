from headrace._shipped.api import Service
from headrace._shipped.kinds import Period
from headrace._shipped.redis._user import RedisUser

_REPLACE = """
local had, old, has, new, seconds = unpack(ARGV)
if redis.call('GET', KEYS[1]) ~= (had == '1' and old) then return 0 end
if has == '0' then redis.call('DEL', KEYS[1])
elseif seconds == '0' then redis.call('SET', KEYS[1], new)
else redis.call('SET', KEYS[1], new, 'EX', seconds) end
return 1
"""


class SimpleRedisDistributedMapCacheClientService(RedisUser, Service):
    """A map cache in Redis, whose keys and values are plain strings. Its user must be allowed `EVAL`."""

    package = "org.apache.nifi.redis.service"
    provides = ["DistributedMapCacheClient"]

    ttl = Period(
        "TTL",
        "For how long an entry stays after it was written. 0 is for ever.",
        default="0 secs",
        formerly=["redis-cache-ttl"],
    )

    def get(self, key: str) -> bytes | None:
        value: bytes | None = self.redis.get(key)
        return value

    def replace(self, key: str, old: bytes | None, new: bytes | None) -> bool:
        values = (int(old is not None), old or b"", int(new is not None), new or b"")
        return bool(self.redis.eval(_REPLACE, 1, key, *values, int(self.seconds(self.ttl) or 0)))


class RedisDistributedMapCacheClientService(SimpleRedisDistributedMapCacheClientService):
    """A map cache in Redis that Wait and Notify can use too. Its user must be allowed `EVAL`."""

    provides = ["DistributedMapCacheClient", "AtomicDistributedMapCacheClient"]
