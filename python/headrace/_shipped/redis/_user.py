from typing import Any

from headrace._shipped.api import Property
from headrace._shipped.component import Component
from headrace._shipped.redis.connection_pool import RedisConnectionPoolService


class RedisUser(Component):
    bundle = RedisConnectionPoolService.bundle
    requires = RedisConnectionPoolService.requires

    pool_service = Property(
        "Redis Connection Pool",
        "The connection.",
        required=True,
        service="RedisConnectionPool",
        formerly=["redis-connection-pool"],
    )

    @property
    def pool(self) -> RedisConnectionPoolService:
        pool = self.service(self.pool_service, RedisConnectionPoolService)
        assert pool
        return pool

    @property
    def redis(self) -> Any:
        return self.pool.client

    def faults(self) -> tuple[type[Exception], ...]:
        from redis.exceptions import RedisClusterException, RedisError

        return RedisError, RedisClusterException
