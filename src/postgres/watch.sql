-- The function of one watch. Dropping it drops its triggers, which otherwise only the table's owner may.
-- The settings make a row's JSON the same whatever the writer's session has.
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
  -- Losing that right ends the watch, with an error for its rules and none for the writer.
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
