import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { button, go, link, logIn, PREFIXES, region, test, write } from "./harness";

test.use({ isCluster: true });

test("a cluster asks for a worker, shows who runs what, and follows a write to its firing", async ({
  page,
  server,
}) => {
  await server.rules(`
    :Placed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :note ?note" .
    :Noted a ev:Stream ; ev:from :Placed ; ev:partitionBy "?order" .`);
  await server.update("INSERT DATA { :early :note 'zero' }");
  await logIn(page, server);
  await link(page, "See the cluster").click();
  await expect(region(page, "Workers")).toContainText("Nothing fires without a worker");
  await expect(region(page, "Front ends")).toContainText("Main This one");

  const worker = await server.addWorker();
  await expect(region(page, "Partitions").getByRole("cell", { name: worker })).toHaveCount(16);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  await go(page, "SPARQL");
  await write(
    page,
    "Query or update",
    `${PREFIXES}INSERT DATA { :a :note 'one' . :b :note 'two' }`,
  );
  await button(page, "Run").click();
  const fired = region(page, "What commit 2 fired");
  await expect(link(fired, "Noted")).toHaveCount(2);
  await link(fired, "Placed").first().click();
  await expect(page.getByRole("main")).toContainText(/Commit 2.*:note/is);
});
