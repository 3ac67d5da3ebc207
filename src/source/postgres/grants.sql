-- pg_dump fails on a table that its user may not read, and the queue has copies of the watched rows. So
-- the owners of the database and of the watched tables may read the schema, if they may read all those
-- rows anyway. Whoever may not loses the queue, however the right was given.
--
-- It gives each role whose rights must change, in a form that is safe in SQL, and whether it may read.
WITH watched AS (
  SELECT tgrelid AS relation FROM pg_trigger JOIN pg_proc code ON code.oid = tgfoid
  WHERE pronamespace = '{schema}'::regnamespace AND tgparentid = 0
), readers AS (
  SELECT grantee AS role FROM pg_class, aclexplode(relacl)
  WHERE oid = '{schema}.queue'::regclass AND privilege_type = 'SELECT' AND grantee <> relowner
), owners AS (
  SELECT datdba AS role FROM pg_database WHERE datname = current_database()
  UNION SELECT relowner FROM pg_class JOIN watched ON oid = relation
), roles AS (
  -- The grantee 0 is PUBLIC.
  SELECT role, coalesce(rolname, 'public') AS name, coalesce(rolsuper OR rolbypassrls, false) AS bypasses_policies
  FROM (SELECT role FROM readers UNION SELECT role FROM owners) named LEFT JOIN pg_roles ON oid = role
), verdicts AS NOT MATERIALIZED (
  SELECT role, source.oid AS relation,
    has_table_privilege(name, source.oid, 'SELECT') AND has_schema_privilege(name, relnamespace, 'USAGE')
      AND (NOT relrowsecurity OR bypasses_policies
        OR role <> 0 AND NOT relforcerowsecurity AND pg_has_role(role, relowner, 'USAGE')) AS may_read
  FROM roles, pg_class source
), barred AS (
  SELECT role FROM verdicts JOIN watched USING (relation) WHERE NOT may_read
)
SELECT quote_ident(name), false FROM roles
WHERE role IN (SELECT role FROM readers) AND role IN (SELECT role FROM barred)
UNION ALL
SELECT quote_ident(name), true FROM roles
WHERE CASE
  WHEN role NOT IN (SELECT role FROM owners) OR role IN (SELECT role FROM barred) THEN false
  WHEN has_schema_privilege(name, '{schema}', 'USAGE') AND has_table_privilege(name, '{schema}.queue', 'SELECT')
    AND has_table_privilege(name, '{schema}.lease', 'SELECT') THEN false
  -- Rows may still wait of a table that is no longer watched. This reads the queue, so it comes last.
  ELSE NOT EXISTS (
    SELECT FROM (SELECT DISTINCT relation::oid FROM {schema}.queue) waiting
    WHERE NOT EXISTS (
      SELECT FROM verdicts WHERE verdicts.role = roles.role AND may_read
        AND verdicts.relation = coalesce(pg_partition_root(waiting.relation)::oid, waiting.relation)))
  END
