import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { agree, button, go, logIn, PASSWORD, PREFIXES, region, test, write } from "./harness";

const EDITOR = "Query or update";

test("an answer comes in pages with the query's own prefixes, and can be downloaded", async ({
  page,
  server,
}) => {
  const numbers = Array.from({ length: 150 }, (_, n) => n - 1);
  await server.update(`INSERT DATA { :a :n ${numbers.join()} , '=1+"1"' }`);
  await logIn(page, server, "admin", "#/sparql");
  await write(
    page,
    EDITOR,
    "prefix mine: <http://example.org/shop/> SELECT ?s ?n { ?s mine:n ?n } ORDER BY ?n",
  );
  await button(page, "Run").click();
  const rows = region(page, "151 rows").locator("tbody tr");
  await expect(rows).toHaveCount(100);
  await button(page, "Next").click();
  await expect(rows).toHaveCount(51);
  await expect(rows.first()).toHaveText("mine:a99");

  const download = page.waitForEvent("download");
  await button(page, "Download CSV").click();
  const lines = (await text(await (await download).createReadStream())).trim().split("\r\n");
  expect([lines.length, lines[1], lines.at(-1)]).toEqual([
    152,
    '"http://example.org/shop/a","-1"',
    `"http://example.org/shop/a","'=1+""1"""`,
  ]);
});

test("a slow query is cancelled, and an error leads to its line", async ({
  page,
  server,
  errors,
}) => {
  await server.update(`INSERT DATA { :a :n ${Array.from({ length: 200 }, (_, n) => n).join()} }`);
  await logIn(page, server, "admin", "#/sparql");
  const product = ["a", "b", "c", "d", "e"].map((name) => `[] ?p${name} ?${name} .`).join(" ");
  await write(page, EDITOR, `SELECT (SUM(?a + ?b + ?c + ?d + ?e) AS ?sum) { ${product} }`);
  await button(page, "Run").click();
  await button(page, "Cancel").click();
  await expect(page.getByRole("main")).toContainText("The query was cancelled");

  await write(page, EDITOR, "SELECT * {\n?s ?p }");
  await button(page, "Run").click();
  await button(page.getByRole("alert"), "Go to line 2").click();
  await page.keyboard.type("?o ");
  await page.keyboard.press("Control+Enter");
  await expect(region(page, "200 rows")).toBeVisible();
  expect(errors.splice(0)).toEqual([expect.stringContaining("400")]);
});

test.describe("in front of a store", () => {
  test.use({ isProxy: true });

  test("the store's error leads to its line, and so does that of Watch", async ({
    page,
    server,
    errors,
  }) => {
    await logIn(page, server, "admin", "#/sparql");
    await write(page, EDITOR, "SELECT * {\n?s ?p }");
    await button(page, "Run").click();
    await expect(button(page.getByRole("alert"), "Go to line 2")).toBeVisible();
    await write(page, EDITOR, "SELECT * {\n\n?s ?p }");
    await button(page, "Watch").click();
    await button(page.getByRole("alert"), "Go to line 3").click();
    await page.keyboard.type("?o ");
    await button(page, "Watch").click();
    await expect(region(page, "Live result")).toContainText("0 rows");
    await expect(page.getByRole("alert")).toBeHidden();
    expect(errors.splice(0)).toEqual(Array(2).fill(expect.stringContaining("400")));
  });
});

test("an answer that is too large to show can be downloaded", async ({ page, server }) => {
  await server.update(
    `INSERT DATA { :a :n ${Array.from({ length: 12 }, (_, n) => n).join()} ; :text "${"x".repeat(1e6)}" }`,
  );
  await logIn(page, server, "admin", "#/sparql");
  await write(page, EDITOR, `${PREFIXES}SELECT * { :a :n ?n ; :text ?text }`);
  await button(page, "Run").click();
  const download = page.waitForEvent("download");
  await button(page, "Download it").click();
  const answer = await text(await (await download).createReadStream());
  expect(JSON.parse(answer)).toHaveProperty("results.bindings.length", 12);
});

test("a watched result follows the writes", async ({ page, server }) => {
  await server.update("INSERT DATA { :a :n 1 . :b :n 2 }");
  await logIn(page, server, "admin", "#/sparql");
  await write(page, EDITOR, `${PREFIXES}SELECT ?s ?n { ?s :n ?n }`);
  await button(page, "Watch").click();
  const live = region(page, "Live result");
  await expect(live).toContainText("2 rows since commit 1");
  await server.update("DELETE DATA { :a :n 1 } ; INSERT DATA { :c :n 3 }");
  await expect(live.locator("tbody tr")).toHaveText([":b2", ":c3"]);
  await server.send("PATCH", "/-/api/users/admin", "application/json", "{}");
  await expect(live).toContainText(/Stopped.*has ended the subscription/);
});

test("a resource's commits say who made them, keep their place in the address, and revert", async ({
  page,
  server,
}) => {
  await server.rules(":Noted a ev:AtomicEvent ; ev:on ev:Insert .");
  for (let n = 1; n <= 26; n++) await server.update(`INSERT DATA { :a :n ${n} . :b :n ${n} }`);
  await server.update("INSERT DATA { :c :n 1 }");
  await logIn(page, server);
  await go(page, "Commits");
  await page.getByLabel("Resource").fill(":a");
  await button(page, "Find").click();
  const rows = page.locator("tbody tr");
  await expect(rows.first()).toContainText(/admin.*\+:a :n 26 and 1 other quad/);
  await button(page, "Next").click();
  await expect(rows).toHaveCount(1);
  await page.reload();
  await button(page, "Revert commit 1").click();
  await agree(page, "Revert");
  await expect(page.getByText("Commit 28 has reverted commit 1")).toBeVisible();
  await page.goBack();
  await expect(rows).toHaveCount(25);
  await expect(rows.first()).toContainText("−:a :n 1");
});

for (const [right, expected] of [
  ["metrics", "triplewire_commits_total"],
  ["write", "The update changed nothing"],
  ["rules", "0 rows"],
] as const) {
  test(`a user with only the right ${right} finds something that works`, async ({
    page,
    server,
  }) => {
    const user = { name: "few", password: PASSWORD, rights: [right] };
    await server.send("POST", "/-/api/users", "application/json", JSON.stringify(user));
    await logIn(page, server, "few");
    if (right !== "metrics") {
      await go(page, "SPARQL");
      await button(page, "Run").click();
    }
    await expect(page.getByRole("main")).toContainText(expected);
  });
}
