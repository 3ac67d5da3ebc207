// `src/schema.ts` is generated from the server's OpenAPI document. `npm run types` writes it anew.

import { readFileSync, writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import openapiTS, { astToString, type OpenAPI3 } from "openapi-typescript";
import { format, resolveConfig } from "prettier";
import { AUTHORIZATION, serverTest as test } from "./harness";

const FILE = "src/schema.ts";
const HEADER = "// Generated from /-/api/openapi.json by `npm run types`. Do not edit.\n\n";

test("the console's types are those of the OpenAPI document", async ({ server }) => {
  const headers = { authorization: AUTHORIZATION };
  const response = await fetch(`${server.url}/-/api/openapi.json`, { headers });
  const { openapi, info, components } = (await response.json()) as OpenAPI3;
  const nodes = await openapiTS(
    { openapi, info, components: { schemas: components?.schemas } },
    { rootTypes: true, rootTypesNoSchemaPrefix: true, emptyObjectsUnknown: true },
  );
  const options = { ...(await resolveConfig(FILE)), filepath: FILE };
  const types = await format(HEADER + astToString(nodes), options);
  if (process.env.WRITE_TYPES) writeFileSync(FILE, types);
  expect(readFileSync(FILE, "utf8"), `${FILE} is stale; run \`npm run types\``).toBe(types);
});
