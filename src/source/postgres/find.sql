-- A table's number, its name in a form that is safe in SQL, and why it cannot be watched, if so.
SELECT own.oid, own.oid::regclass::text, CASE
  WHEN NOT has_table_privilege(own.oid, 'SELECT') THEN
    'the user may not read it; grant it SELECT'
  WHEN row_security_active(own.oid) THEN
    'it has row-level security, which a trigger does not heed; give the user BYPASSRLS'
  WHEN relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = own.oid) THEN
    'other tables inherit from it, and their rows would be missed'
  WHEN EXISTS (
    SELECT FROM pg_attribute JOIN pg_type type ON type.oid = atttypid
      JOIN pg_cast ON castsource IN (atttypid, typelem, typbasetype) AND casttarget = 'json'::regtype
      JOIN pg_proc code ON code.oid = castfunc JOIN pg_language language ON language.oid = prolang
    WHERE attrelid = own.oid AND lanname NOT IN ('c', 'internal')) THEN
    'a column has a cast to json of its own, which could fail its writers'
  END
FROM pg_class own WHERE own.oid = to_regclass($1)
