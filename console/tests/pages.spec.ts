import { expect, type Locator } from "@playwright/test";
import {
  agree,
  button,
  go,
  link,
  logIn,
  ORDERS,
  PASSWORD,
  PREFIXES,
  region,
  test,
  write,
} from "./harness";

test("a rule is backfilled, explains a miss, loses an instance and is switched off", async ({
  page,
  server,
}) => {
  await server.update("INSERT DATA { :a :note 'one' . :b :note 'two' . :c :note 'skip' }");
  await server.rules(ORDERS);
  await logIn(page, server, "admin", "#/rules/Placed");
  await button(page, "Backfill").click();
  await expect(page.getByRole("dialog")).toContainText("Fire Placed 2 times");
  await agree(page, "Backfill");
  await expect(region(page, "Why it did not fire")).toContainText(
    /FILTER or ev:where was false.*:c/,
  );

  await link(page, "Unpaid").click();
  await expect(page.locator(".box.operator")).toHaveText("Not");
  await button(page, /^Abort instance/)
    .first()
    .click();
  await agree(page, "Abort");
  await expect(page.locator(".box.stage").last()).toContainText("1 instance");
  await button(page, "Deactivate").click();
  await agree(page, "Deactivate");
  await expect(region(page, "Open instances")).toContainText("None is open");
  await button(page, "Activate").click();
  await expect(button(page, "Deactivate")).toBeVisible();
});

test("a double click switches a rule once, and the question names the rules that await it", async ({
  page,
  server,
}) => {
  await server.rules(ORDERS);
  await logIn(page, server, "admin", "#/rules/Unpaid");
  await button(page, "Deactivate").hover();
  await page.mouse.down();
  await page.mouse.up();
  await expect(button(page, "Activate")).toHaveAttribute("aria-busy", "false");
  await button(page, "Activate").hover();
  const calls: string[] = [];
  page.on("request", (it) => it.method() === "POST" && calls.push(it.url()));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.reload();
  await button(page, "Activate").click();
  await expect(button(page, "Deactivate")).toBeVisible();
  expect(calls).toHaveLength(1);

  await link(page, "Paid").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Paid");
  await button(page, "Deactivate").click();
  await expect(page.getByRole("dialog")).toContainText("will no longer reach Unpaid");
});

test("a delayed delivery is sent early only when that is confirmed", async ({
  page,
  server,
  receiver,
}) => {
  await server.allowReceiver();
  await server.rules(
    `${ORDERS} :Placed ev:takeAction [ a ev:Webhook ; ev:url "${receiver.url}" ; ev:delay "P1D" ] .`,
  );
  await server.update("INSERT DATA { :a :note 'one' }");
  await logIn(page, server, "admin", "#/deliveries");
  await button(page, /^Send now/).click();
  await expect(page.getByRole("dialog")).toContainText("waits for the end of its ev:delay");
  expect(receiver.bodies).toEqual([]);
  await agree(page, "Send now");
  await expect.poll(() => receiver.bodies.length).toBe(1);
});

test("values are shown with their types, and a trial rounds no time and no number", async ({
  page,
  server,
}) => {
  await server.rules(
    `${ORDERS} :Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "[] :n ?n" .`,
  );
  await server.update(`INSERT DATA { :a :n 7, "7", <urn:x>, "urn:x" }`);
  await logIn(page, server, "admin", "#/firings");
  await expect(page.locator(".pair code")).toHaveText(['"urn:x"', "<urn:x>", '"7"', "7"]);

  await page.goto(`${server.url}/-/ui#/edit/saved?graph=urn:shop`);
  await button(page, "Add an event").click();
  const step = page.getByRole("group", { name: "Step 2" });
  await step.getByLabel("First wait").fill("PT36H");
  await step.getByLabel("External rule").fill("Paid");
  await write(page, "Fields of step 2", '{"n": 9007199254740993}');
  await button(page, "Try").click();
  await expect(step).toContainText("Fired Paid after 1 day 12 hours n 9007199254740993");
});

test.describe("without users", () => {
  test.use({ isOpen: true, viewport: { width: 360, height: 500 } });

  test("the console says that the server is open, and shows a new token", async ({
    page,
    server,
  }) => {
    await server.rules(ORDERS);
    await page.goto(`${server.url}/-/ui`);
    await expect(page.getByRole("main")).toContainText("This server is open");
    await go(page, "Sources");
    await page.getByLabel("Name").fill("till");
    await page.getByLabel("External rules").fill("Paid, Payed");
    await button(page, "Add the source").click();
    await expect(page.getByRole("row", { name: "till" })).toContainText(
      "No External rule is named Payed",
    );
    await expect(page.locator("pre")).toBeInViewport();
  });
});

test("firings come live, and the page tells when the server has gone", async ({
  page,
  server,
  errors,
}) => {
  await server.rules(ORDERS);
  await logIn(page, server, "admin", "#/firings");
  await expect(page.getByRole("main")).toContainText("Nothing has fired yet");
  for (let n = 1; n <= 51; n++) await server.update(`INSERT DATA { :o${n} :note 'n${n}' }`);
  await expect(page.getByRole("row").nth(1)).toContainText("n51");
  await button(page, "Next").click();
  await expect(page.getByRole("row")).toContainText(["Firing", /:o1(?!\d)/]);
  server.stop();
  await expect(page.getByRole("alert")).toContainText("Check that triplewire serve is running");
  await page.close();
  expect(errors.splice(0).filter((it) => !it.includes("net::ERR_"))).toEqual([]);
});

test("each example of the cookbook fires in a trial of its own sample", async ({
  page,
  server,
}) => {
  await logIn(page, server, "admin", "#/edit");
  const examples = region(page, "Start from an example").getByRole("link");
  await expect(examples).toHaveCount(31);
  for (let at = 0; at < 31; at++) {
    await examples.nth(at).click();
    await button(page, "Try").click();
    await expect(page.locator(".result .badge", { hasText: "Fired" }).first()).toBeVisible();
    await go(page, "Edit");
  }
});

test("a draft outlasts its page, and replaces another's save only when told to", async ({
  page,
  server,
}) => {
  await server.rules(ORDERS);
  await logIn(page, server, "admin", "#/edit/saved?graph=urn:shop");
  await write(page, "Turtle", `${PREFIXES}# My words\n:Mine a ev:AtomicEvent ; ev:on ev:Insert .`);
  await server.rules(":Theirs a ev:AtomicEvent ; ev:on ev:Insert .");
  await page.reload();
  await button(page, "Save").click();
  await agree(page, "Replace");
  await link(page, "Open its Turtle").click();
  await expect(page.getByRole("textbox", { name: "Turtle" })).toContainText("# My words");
  await button(page, "Delete").click();
  await agree(page, "Delete");
  await expect(region(page, "Your rules")).toContainText("There are none yet");
});

test("saving asks before it removes rules, and a draft outlasts its graph", async ({
  page,
  server,
}) => {
  await server.rules(":Old a ev:AtomicEvent ; ev:on ev:Insert .");
  await logIn(page, server, "admin", "#/edit/saved?graph=urn:shop");
  await write(page, "Turtle", `${PREFIXES}:New a ev:AtomicEvent ; ev:on ev:Insert .`);
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("Saving removes Old.");
  await page.keyboard.press("Escape");
  await server.send("DELETE", "/-/rules/data?graph=urn:shop", "text/turtle", "");
  await page.reload();
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("Somebody has deleted this graph");
  await agree(page, "Save again");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("New");
});

test("users and sources are managed, and a user gets only what its rights allow", async ({
  page,
  browser,
  server,
}) => {
  await server.rules(ORDERS);
  await logIn(page, server, "admin", "#/sources");
  await page.getByLabel("Name").fill("till");
  await page.getByLabel("External rules").fill("Paid");
  await button(page, "Add the source").click();
  const headers = {
    authorization: `Bearer ${await page.locator("pre").innerText()}`,
    "content-type": "application/json",
  };
  const post = async (): Promise<number> =>
    (await fetch(`${server.url}/-/events/Paid`, { method: "POST", headers, body: "{}" })).status;
  expect(await post()).toBe(202);
  await button(page, "Switch off till").click();
  await expect.poll(post).toBe(403);

  await go(page, "Users");
  await page.getByLabel("Name").fill("clerk");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Add the user").click();
  await button(page, "Change clerk").click();
  await page.getByRole("checkbox", { name: /^write/ }).check();
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: "clerk" })).toContainText("read, write");

  const other = await browser.newPage();
  await logIn(other, server, "clerk", "#/users");
  await expect(other.getByRole("main")).toContainText("needs the right accounts");
  await expect(other.getByRole("navigation").getByRole("link")).toHaveText(["SPARQL", "Commits"]);
  await go(other, "SPARQL");
  await write(other, "Query or update", "INSERT DATA { <urn:a> <urn:p> 1 }");
  await button(other, "Run").click();
  await expect(other.getByRole("main")).toContainText("That was commit 1");
  await other.close();
});

test("the keyboard alone gets from the start to a saved rule", async ({ page, server }) => {
  const reach = async (target: Locator): Promise<void> => {
    await expect(target).toBeVisible();
    for (let tabs = 0; tabs < 20; tabs++) {
      if (await target.evaluate((it) => it === document.activeElement)) break;
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
    await page.keyboard.press("Enter");
  };
  await logIn(page, server);
  await reach(link(page, "New rule"));
  await reach(link(page, "Start with a plain rule"));
  await reach(button(page, "Save"));
  await reach(button(page, "Deactivate"));
  await expect(button(page, "Activate")).toBeFocused();
});
