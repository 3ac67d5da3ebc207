-- What release 0.1.0 set up for one watch of inserts into the table items.

CREATE SCHEMA IF NOT EXISTS {schema};

CREATE TABLE {schema}.queue (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  watch text NOT NULL,
  relation oid NOT NULL,
  old_row text,
  new_row text
);

CREATE TABLE {schema}.batch AS SELECT 0::bigint AS number, '{}'::bigint[] AS ids;

ALTER TABLE {schema}.batch REPLICA IDENTITY FULL;

CREATE FUNCTION {schema}.{watch}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET timezone = 'UTC'
SET datestyle = 'ISO'
SET intervalstyle = 'iso_8601'
SET bytea_output = 'hex'
SET extra_float_digits = 1
AS $$
BEGIN
  IF TG_OP <> 'TRUNCATE' THEN
    INSERT INTO {schema}.queue (watch, relation, old_row, new_row) VALUES ('{watch}', TG_RELID,
      CASE WHEN TG_OP <> 'INSERT' THEN to_json(OLD) END,
      CASE WHEN TG_OP <> 'DELETE' THEN to_json(NEW) END);
  ELSIF has_table_privilege(TG_RELID, 'SELECT') THEN
    EXECUTE format(
      'INSERT INTO {schema}.queue (watch, relation, old_row) SELECT $1, $2, to_json(gone.*) FROM %s %s gone',
      (SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY' END FROM pg_class WHERE oid = TG_RELID),
      TG_RELID::regclass) USING '{watch}', TG_RELID;
  END IF;
  RETURN NULL;
END
$$;

REVOKE ALL ON FUNCTION {schema}.{watch} FROM PUBLIC;

CREATE TRIGGER "!{watch}" AFTER INSERT ON items FOR EACH ROW EXECUTE FUNCTION {schema}.{watch}();
