-- The rest of the schema. A database that has only the tables of queue.sql gets it at the next connection.

-- Who reads the queue. An unlogged table is in no publication, and is empty after a crash of the database.
CREATE UNLOGGED TABLE {schema}.lease (
  is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
  holder text NOT NULL,
  backend integer NOT NULL,
  expires timestamptz NOT NULL
);

-- A row as JSON with its virtual generated columns, which are NULL in a trigger. Their values are added
-- at the end, and the last value of a name counts.
CREATE FUNCTION {schema}.with_virtual_columns(relation oid, stored anyelement) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  members text := left(to_json(stored)::text, -1);
  virtual record;
  computed text;
BEGIN
  FOR virtual IN
    SELECT attname, pg_get_expr(adbin, adrelid) AS expression, format_type(atttypid, atttypmod) AS type
    FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = relation AND attgenerated = 'v'
  LOOP
    BEGIN
      EXECUTE format('SELECT to_json((%s)::%s) FROM (SELECT ($1).*, $2 AS tableoid) stored',
        virtual.expression, virtual.type) INTO computed USING stored, relation;
    -- Without the trigger, an expression that fails for this row would fail only those who read it.
    EXCEPTION WHEN OTHERS THEN
      computed := NULL;
    END;
    members := format('%s,%s:%s', members, to_json(virtual.attname), coalesce(computed, 'null'));
  END LOOP;
  RETURN members || '}';
END
$$;

REVOKE ALL ON FUNCTION {schema}.with_virtual_columns FROM PUBLIC;
