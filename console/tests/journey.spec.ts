import { expect } from "@playwright/test";
import { agree, button, go, link, logIn, PREFIXES, region, test, write } from "./harness";

test("a user writes a rule, mends it, follows its firing and retries its dead letter", async ({
  page,
  server,
  receiver,
}) => {
  await logIn(page, server);
  await link(page, "Start from an example").click();
  await link(page, "Start with a plain rule").click();
  await write(
    page,
    "Turtle",
    `${PREFIXES}
:EmailRemoved a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?user :email ?email" .
:PasswordChanged a ev:AtomicEvent ; ev:on ev:Insert ; ev:macth "?user :hash []" .
:Takeover a ev:ComplexEvent ; ev:partitionBy "?user" ; ev:takeAction :Tell ;
  ev:stages ( [ ev:await :EmailRemoved ] [ ev:await :PasswordChanged ; ev:within "P30D" ] ) .
:Tell a ev:Webhook ; ev:url "${receiver.url}" .`,
  );

  const check = page.getByRole("status", { name: "Check" });
  await expect(check).toContainText(/Line 4: .*ev:macth.*ev:match/);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("ev:macth");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("Nothing was saved");
  await button(check, "Line 4").click();
  await page.keyboard.type("ev:match");
  await expect(check).toContainText("127.0.0.1 is not on the allow-list");
  await button(page, "Allow 127.0.0.1").click();
  await agree(page, "Allow");
  await expect(check).toHaveText("No errors. It has 3 rules.");

  await write(page, "Data that is there before", ":ann :email 'a' .");
  await write(page, "Update of step 1", "DELETE DATA { :ann :email 'a' }");
  await button(page, "Add an update").click();
  await write(page, "Update of step 2", "INSERT DATA { :ann :hash 2 }");
  const second = page.getByRole("group", { name: "Step 2" });
  for (const [wait, result] of [
    ["P31D", "Missed Takeover since a deadline passed"],
    ["P3D", "Ran Tell after 3 days"],
  ] as const) {
    await second.getByLabel("First wait").fill(wait);
    await button(page, "Try").click();
    await expect(second).toContainText(result);
  }
  expect(receiver.bodies).toEqual([]);

  await button(page, "Save").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Takeover");
  const stage = page.locator(".box.stage").last();
  await expect(stage).toContainText(/0 instances.*within 30 days/);
  await server.update("INSERT DATA { :ann :email 'ann@example.org' }");
  await server.update("DELETE DATA { :ann :email 'ann@example.org' }");
  await expect(stage).toContainText("1 instance");

  Object.assign(receiver, { status: 422, answer: "no such customer" });
  await go(page, "SPARQL");
  await write(page, "Query or update", `${PREFIXES}INSERT DATA { :ann :hash 'secret' ; :age 3 }`);
  await page.keyboard.press("Control+Enter");
  await link(region(page, "What commit 3 fired"), "Takeover").click();

  const moments = page.getByRole("list", { name: "Timeline" }).locator("> li");
  await expect(moments).toContainText([
    /Commit 2 changed 1 quad.*−:ann :email "ann@example.org"/,
    "Stage 1 took EmailRemoved",
    /Commit 3 changed 2 quads.*\+:ann :hash \[\]/,
    "Stage 2 took PasswordChanged",
    "Takeover fired",
    /Tell Dead letter.*422 Unprocessable Entity: "no such customer"/,
  ]);
  const firing = page.url();
  await link(page, "EmailRemoved").click();
  await expect(moments).toContainText(["Commit 2 changed 1 quad", "EmailRemoved fired"]);

  Object.assign(receiver, { status: 200, answer: "thanks" });
  await go(page, "Overview");
  await expect(page.getByRole("row", { name: "Takeover" })).toContainText("no such customer");
  await link(page, "1 dead").click();
  await button(page, /^Retry delivery/).click();
  await expect(page.getByRole("main")).toContainText("There are no dead letters");
  await page.goto(firing);
  await expect(moments.last()).toContainText(/Delivered.*422.*Retried.*200 OK: "thanks"/);
  expect(receiver.bodies).toEqual([expect.stringContaining("Takeover"), receiver.bodies[0]]);
});

test("the console says what waits for a dead letter, and what misses an inactive rule", async ({
  page,
  server,
  receiver,
}) => {
  Object.assign(receiver, { status: 503, headers: { "retry-after": "1000000" } });
  await server.allowReceiver();
  await server.rules(`
    :Paid a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :paid ?sum" ;
      ev:takeAction [ a ev:Webhook ; ev:url "${receiver.url}" ] .
    :Takings a ev:Stream ; ev:from :Paid .`);
  await server.update("INSERT DATA { :a :paid 1, 2 }");
  await logIn(page, server, "admin", "#/deliveries");
  const main = page.getByRole("main");
  await expect(main).toContainText("Waits behind a dead letter of its key");
  await link(page, "dead letter").click();
  await expect(main).toContainText("Later deliveries of its key wait until you retry");

  await server.send("POST", "/-/api/rules/Paid/deactivate", "application/json", "");
  await page.goto(`${server.url}/-/ui#/rules/Takings`);
  await expect(main).toContainText("It gets no events of Paid");
});
