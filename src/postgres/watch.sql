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
  IF TG_OP = 'TRUNCATE' THEN
    EXECUTE format(
      'INSERT INTO {schema}.queue (watch, old_row) SELECT ''{watch}'', to_json(gone.*) FROM %s %s gone',
      (SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY' END FROM pg_class WHERE oid = TG_RELID),
      TG_RELID::regclass);
  ELSE
    INSERT INTO {schema}.queue (watch, old_row, new_row) VALUES ('{watch}',
      CASE WHEN TG_OP <> 'INSERT' THEN to_json(OLD) END,
      CASE WHEN TG_OP <> 'DELETE' THEN to_json(NEW) END);
  END IF;
  RETURN NULL;
END
$$;

REVOKE ALL ON FUNCTION {schema}.{watch} FROM PUBLIC;
