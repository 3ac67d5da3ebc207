// Other people's clients of subscriptions: a browser's EventSource, and SEPA's own library.

import { once, type EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "@playwright/test";
import { AUTHORIZATION, PASSWORD, PREFIXES, serverTest as test } from "./harness";

type Results = { results: { bindings: Record<string, { value: string }>[] } };
type Subscription = EventEmitter & { unsubscribe: () => void };
type Sepa = { SEPA: new (settings: object) => { subscribe: (query: string) => Subscription } };

test("the cookbook's page follows the store", async ({ browser, server }) => {
  const httpCredentials = { username: "admin", password: PASSWORD };
  const page = await browser.newPage({ httpCredentials });
  const html = readFileSync("../examples/live-page.html", "utf8");
  await server.update("INSERT DATA { :pen :stock 7 }");
  await page.goto(`${server.url}/-/healthy`);
  await page.setContent(html.replace("http://localhost:3131", server.url));
  await expect(page.getByRole("listitem")).toHaveText([/pen: 7/]);
  await server.update(
    "DELETE DATA { :pen :stock 7 } ; INSERT DATA { :pen :stock 6 . :ink :stock 2 }",
  );
  await expect(page.getByRole("listitem")).toHaveText([/ink: 2/, /pen: 6/]);
  await page.close();
});

test("SEPA's client subscribes and unsubscribes", async ({ server }) => {
  const { SEPA } = createRequire(import.meta.url)("@arces-wot/sepa-js") as Sepa;
  const { hostname: host, port } = new URL(server.url);
  const client = new SEPA({
    host,
    sparql11protocol: { protocol: "http", port, query: { path: "/ds" }, update: { path: "/ds" } },
    sparql11seprotocol: {
      protocol: "ws",
      availableProtocols: { ws: { port, path: "/ds/subscribe" } },
    },
    options: { authorization: AUTHORIZATION },
  });
  const subscription = client.subscribe(`${PREFIXES} SELECT ?left { :pen :stock ?left }`);
  await once(subscription, "subscribed");
  const added = once(subscription, "added");
  await server.update("INSERT DATA { :pen :stock 7 }");
  const [{ results }] = (await added) as [Results];
  expect(results.bindings.map((row) => row.left?.value)).toEqual(["7"]);
  subscription.unsubscribe();
  await once(subscription, "unsubscribed");
});
