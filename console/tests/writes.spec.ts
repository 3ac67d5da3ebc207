import { expect } from "@playwright/test";
import {
  agree,
  AUTHORIZATION,
  button,
  go,
  link,
  logIn,
  ORDERS,
  PREFIXES,
  region,
  test,
} from "./harness";

test("a view shows its graph, and follows a write", async ({ page, server }) => {
  await server.update("INSERT DATA { :a :broader :b }");
  await server.rules(`:Ancestors a ev:View ; ev:into :ancestors ;
    ev:construct "CONSTRUCT { ?a :under ?b } WHERE { ?a :broader+ ?b }" .`);
  await logIn(page, server, "admin", "#/views");
  await expect(page.getByRole("row", { name: "Ancestors" })).toContainText(":ancestors");
  await link(page, "Ancestors").click();
  const rows = region(page, "Its graph").locator("tbody tr");
  await expect(rows).toHaveText([":a:under:b"]);
  await server.update("INSERT DATA { :b :broader :c }");
  await expect(rows).toHaveCount(3);
});

test("a refused write is listed with its writer and its report", async ({ page, server }) => {
  await server.rules(`PREFIX sh: <http://www.w3.org/ns/shacl#>
    :BookShape sh:targetClass :Book ; sh:property [ sh:path :title ; sh:minCount 1 ] .
    :Invalid a ev:AtomicEvent ; ev:on ev:Violation ; ev:refuse "a book needs a title" .`);
  const headers = { authorization: AUTHORIZATION, "content-type": "text/turtle" };
  const body = `${PREFIXES}:emma a :Book . :dune a :Book .`;
  expect((await fetch(`${server.url}/ds`, { method: "POST", headers, body })).status).toBe(422);
  await logIn(page, server, "admin", "#/commits");
  await link(page, "Refused writes").click();
  await expect(page.locator("tbody tr")).toContainText([/admin.*Invalid.*a book needs a title/]);
  await page.getByText("Its report has 2 results").click();
  await expect(page.locator(".violation", { hasText: ":emma" })).toContainText("path :title");
});

test("a late event is listed with its cause, and can be discarded", async ({ page, server }) => {
  await server.rules(
    `${ORDERS} :Hourly a ev:Stream ; ev:from :Paid ; ev:timeFrom "?at" ; ev:range "PT1H" .`,
  );
  await server.post("Paid", { at: "2026-01-01T12:00:00Z" });
  await server.post("Paid", { at: "2026-01-01T09:00:00Z" });
  await logIn(page, server);
  await go(page, "Deliveries");
  await link(page, "Late events").click();
  await expect(page.locator("tbody tr")).toContainText([/T09:00:00Z.*Set aside by Hourly.*late/]);
  await button(page, "Discard all").click();
  await agree(page, "Discard all");
  await expect(page.getByRole("main")).toContainText("No event has been set aside");
});

test.describe("in front of a store", () => {
  test.use({ isProxy: true });

  test("a scan finds an outside write, which is listed apart", async ({ page, server }) => {
    await server.rules(ORDERS);
    await server.update("INSERT DATA { :a :note 'through' }");
    await logIn(page, server, "admin", "#/commits/outside");
    await expect(page.getByRole("main")).toContainText(/The last one ended.*No outside write/);
    const body = new URLSearchParams({ update: `${PREFIXES}INSERT DATA { :b :note 'past' }` });
    expect((await fetch(`${server.upstream}/update`, { method: "POST", body })).ok).toBe(true);
    await button(page, "Scan now").click();
    const rows = page.locator("tbody tr");
    await expect(rows).toHaveText([/past Triplewire.*:b :note "past"/]);
    await link(page, "All").click();
    await expect(rows).toHaveCount(2);
  });
});
