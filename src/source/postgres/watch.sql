-- The function of one watch. Dropping it drops its triggers, which otherwise only the table's owner may.
-- The settings make a row's JSON the same whatever the writer's session has.
CREATE OR REPLACE FUNCTION {schema}.{watch}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET timezone = 'UTC'
SET datestyle = 'ISO'
SET intervalstyle = 'iso_8601'
SET bytea_output = 'hex'
SET extra_float_digits = 1
AS $$
DECLARE
  has_virtual_columns boolean := false;
  row_json text := 'to_json(gone.*)';
BEGIN
  IF current_setting('server_version_num')::integer >= 180000 THEN
    has_virtual_columns := EXISTS (SELECT FROM pg_attribute WHERE attrelid = TG_RELID AND attgenerated = 'v');
  END IF;
  IF TG_OP <> 'TRUNCATE' AND NOT has_virtual_columns THEN
    INSERT INTO {schema}.queue (watch, relation, old_row, new_row) VALUES ('{watch}', TG_RELID,
      CASE WHEN TG_OP <> 'INSERT' THEN to_json(OLD) END,
      CASE WHEN TG_OP <> 'DELETE' THEN to_json(NEW) END);
  ELSIF TG_OP <> 'TRUNCATE' THEN
    INSERT INTO {schema}.queue (watch, relation, old_row, new_row) VALUES ('{watch}', TG_RELID,
      CASE WHEN TG_OP <> 'INSERT' THEN {schema}.with_virtual_columns(TG_RELID, OLD) END,
      CASE WHEN TG_OP <> 'DELETE' THEN {schema}.with_virtual_columns(TG_RELID, NEW) END);
  -- Losing that right ends the watch, with an error for its rules and none for the writer.
  ELSIF has_table_privilege(TG_RELID, 'SELECT') THEN
    -- Reading a virtual column may fail, so only the stored ones are read.
    IF has_virtual_columns THEN
      SELECT format('{schema}.with_virtual_columns(tableoid, ROW(%s)::%s)',
        string_agg(CASE attgenerated WHEN 'v' THEN 'NULL' ELSE quote_ident(attname) END, ', ' ORDER BY attnum),
        (SELECT reltype::regtype FROM pg_class WHERE oid = TG_RELID))
      INTO row_json FROM pg_attribute WHERE attrelid = TG_RELID AND attnum > 0 AND NOT attisdropped;
    END IF;
    EXECUTE format(
      'INSERT INTO {schema}.queue (watch, relation, old_row) SELECT $1, $2, %s FROM %s %s gone',
      row_json,
      (SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY' END FROM pg_class WHERE oid = TG_RELID),
      TG_RELID::regclass) USING '{watch}', TG_RELID;
  END IF;
  RETURN NULL;
END
$$;

REVOKE ALL ON FUNCTION {schema}.{watch} FROM PUBLIC;
