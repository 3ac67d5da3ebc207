-- Takes or renews the lease, which keeps a server with a copy of the data directory from reading the queue.
-- It gives no row if another has the lease. $1 is this server, and $2 the seconds that the lease lasts.
--
-- A server that has just started ($3) need not wait for a lease whose last backend has ended. Later it
-- must, since a connection pool ends backends while their clients go on.
INSERT INTO {schema}.lease AS lease (holder, backend, expires)
VALUES ($1, pg_backend_pid(), clock_timestamp() + make_interval(secs => $2))
ON CONFLICT (is_only_row) DO UPDATE
SET holder = excluded.holder, backend = excluded.backend, expires = excluded.expires
WHERE lease.holder = excluded.holder
  OR lease.expires < clock_timestamp()
  OR $3 AND NOT EXISTS (SELECT FROM pg_stat_get_activity(lease.backend))
