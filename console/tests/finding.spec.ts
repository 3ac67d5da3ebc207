import { expect } from "@playwright/test";
import { agree, button, go, link, logIn, ORDERS, region, test } from "./harness";

const CLAIMS = `
  :Claimed a ev:AtomicEvent ; ev:on ev:External .
  :Settled a ev:AtomicEvent ; ev:on ev:External .
  :Claim a ev:ComplexEvent ; ev:partitionBy "?n" ; ev:stages ( [ ev:await :Claimed ] [ ev:await :Settled ] ) .`;

const claims = (count: number): object[] =>
  Array.from({ length: count }, (_, n) => ({ n, who: n % 700 ? `p${n}` : "Ann & Bo" }));

test("one resource's firings are found among thousands, and the address keeps the search", async ({
  page,
  server,
}) => {
  await server.rules(ORDERS);
  const notes = Array.from({ length: 3_000 }, (_, n) => `:o${n % 1_000} :note 'n${n}' .`);
  await server.update(`INSERT DATA { ${notes.join(" ")} }`);
  await logIn(page, server, "admin", "#/firings");
  const rows = page.locator("tbody tr");
  await expect(rows).toHaveCount(50);
  await page.getByLabel("About").fill(":o7");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveCount(3);
  await page.getByLabel("About").fill('"n2007"');
  await page.keyboard.press("Enter");
  await expect(rows).toContainText([":o7"]);
  await expect(rows).toHaveCount(1);

  await page.goBack();
  await expect(page.getByLabel("About")).toHaveValue("http://example.org/shop/o7");
  await page.reload();
  await expect(rows).toHaveCount(3);
  await page.getByLabel("Rule").selectOption("Paid");
  await expect(page.getByRole("main")).toContainText("No kept firing passes this filter");
  await button(page, "Clear").click();
  await expect(rows).toHaveCount(50);
});

test.describe("in another time zone", () => {
  test.use({ timezoneId: "Asia/Kolkata" });

  test("a search by time takes the time that the list shows", async ({ page, server }) => {
    await server.rules(ORDERS);
    await server.post("Paid", { n: 1 });
    await logIn(page, server, "admin", "#/firings");
    const time = new Date((await page.locator("time").getAttribute("datetime")) ?? "");
    const shown = (millis: number): string =>
      new Date(time.getTime() + millis)
        .toLocaleString("sv", { timeZone: "Asia/Kolkata" })
        .replace(" ", "T")
        .replace(/:00$/, "");
    await page.getByLabel("From").fill(shown(1_000));
    await button(page, "Find").click();
    await expect(page.getByRole("main")).toContainText("No kept firing");
    await page.getByLabel("From").fill(shown(0));
    await page.getByLabel("To", { exact: true }).fill(shown(0));
    await button(page, "Find").click();
    await expect(page.locator("tbody tr")).toHaveCount(1);
    await page.reload();
    await expect(page.getByLabel("To", { exact: true })).toHaveValue(shown(0));
  });
});

test("instances are found among thousands, and Abort all follows the filter", async ({
  page,
  server,
}) => {
  await server.rules(CLAIMS);
  await server.post("Claimed", ...claims(2_500));
  await logIn(page, server, "admin", "#/rules/Claim");
  await link(region(page, "Open instances"), "Search all").click();
  await page.getByLabel("About").fill("Ann & Bo");
  await button(page, "Find").click();
  await expect(page.locator("tbody tr")).toContainText(["n 0", "n 700", "n 1400", "n 2100"]);
  await button(page, "Abort all").click();
  await expect(page.getByRole("dialog")).toContainText("Abort 4 instances of this filter?");
  await server.post("Claimed", { n: -1, who: "Ann & Bo" });
  await agree(page, "Abort all");
  await expect(page.getByText("4 instances were aborted")).toBeVisible();
  await go(page, "Overview");
  await expect(page.getByRole("row", { name: "Complex" })).toContainText("2,497");
});

test("Retry all and Discard all follow the filter", async ({ page, server, receiver }) => {
  receiver.status = 400;
  await server.allowReceiver();
  await server.rules(`${CLAIMS} :Claimed ev:takeAction :Tell, :Remind .
    :Tell a ev:Webhook ; ev:url "${receiver.url}" . :Remind a ev:Log ; ev:delay "P1D" .`);
  await server.post("Claimed", ...claims(30));
  await logIn(page, server, "admin", "#/deliveries");
  await link(page, "Dead letters (30)").click();
  await page.getByLabel("About").fill("p7");
  await page.getByLabel("Action").selectOption("Tell");
  await expect(page.locator("tbody tr")).toHaveCount(1);
  receiver.status = 200;
  await button(page, "Retry all").click();
  await expect(page.getByRole("dialog")).toContainText("Try 1 dead letter of this filter again?");
  await agree(page, "Retry all");
  await expect.poll(() => receiver.bodies.slice(30)).toEqual([expect.stringContaining('"p7"')]);

  await link(page, "Pending").click();
  await expect(link(page, "Pending")).toHaveAttribute("aria-current", "true");
  await page.getByLabel("Action").selectOption("Remind");
  await expect(page.locator("tbody tr")).toContainText(["Remind"]);
  await button(page, "Discard all").click();
  await agree(page, "Discard all");
  await expect(page.getByText("1 pending delivery discarded")).toBeVisible();
  await button(page, "Clear").click();
  await expect(page.locator("nav.tabs")).toContainText("Pending (29)Dead letters (29)");
});

test("a rule's page names a key of the wrong type, and shows the version that an instance has", async ({
  page,
  server,
}) => {
  await server.rules(CLAIMS);
  await server.post("Claimed", { n: 7 });
  await server.post("Settled", { n: "7" });
  await logIn(page, server, "admin", "#/rules/Claim");
  await expect(region(page, "Why it did not fire")).toContainText(
    '?n is "7" in the event and 7 in the instance',
  );
  await server.rules(CLAIMS.replace(":Settled ]", ':Settled ; ev:within "P2D" ]'));
  await expect(region(page, "Open instances")).toContainText("earlier version");
  const versions = region(page, "Earlier versions");
  await expect(versions).toContainText("1 instance finishes under");
  await expect(versions).not.toContainText("within");
  await server.post("Settled", { n: 7 });
  await expect(versions).toBeHidden();
});

test("a backfill counts what passes the conditions", async ({ page, server }) => {
  await server.update("INSERT DATA { :a :n 1, 2, 3 }");
  await server.rules(
    `:Large a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "[] :n ?n" ; ev:hasCondition "?n > 2" .`,
  );
  await logIn(page, server, "admin", "#/rules/Large");
  await button(page, "Backfill").click();
  await expect(page.getByRole("dialog")).toContainText("3 matches. Fire Large 1 time,");
});
