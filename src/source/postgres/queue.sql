-- What Triplewire keeps in a database. {schema} stands for the name of its schema.

CREATE SCHEMA IF NOT EXISTS {schema};

-- Triggers fill it within the writer's transaction, so it shows only what was committed.
CREATE TABLE {schema}.queue (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  watch text NOT NULL,
  relation regclass NOT NULL,
  old_row text,
  new_row text
);

-- The rows on their way to the journal. Ids are not in the order of commits, so no id can mark how far
-- the queue was read. The number of a batch can.
CREATE TABLE {schema}.batch AS SELECT 0::bigint AS number, '{}'::bigint[] AS ids;

-- Without this, a later publication FOR ALL TABLES would make the server refuse updates of it.
ALTER TABLE {schema}.batch REPLICA IDENTITY FULL;
