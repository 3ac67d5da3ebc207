import { expect, type Browser, type Page } from "@playwright/test";
import { agree, button, go, logIn, PASSWORD, PREFIXES, region, test, write } from "./harness";

const EDITOR = "#/edit/saved?graph=urn:shop";
const external = (name: string): string => `:${name} a ev:AtomicEvent ; ev:on ev:External .`;

/** Replaces the rule's comment, which costs nothing and so needs no confirmation. */
const comment = (page: Page, text: string): Promise<void> =>
  write(page, "Turtle", `${PREFIXES}${external("Paid")}\n# ${text}`);

async function second(
  browser: Browser,
  server: Parameters<typeof logIn>[1],
  hash: string,
): Promise<Page> {
  const other = await browser.newPage();
  await logIn(other, server, "admin", hash);
  return other;
}

test("whoever saves second sees both versions, also if the other saves during the question", async ({
  page,
  browser,
  server,
  errors,
}) => {
  await server.rules(external("Paid"));
  await logIn(page, server, "admin", EDITOR);
  await comment(page, "Mine");
  const other = await second(browser, server, EDITOR);
  await comment(other, "Theirs");
  await button(other, "Save").click();
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("Paid");

  await button(page, "Save").click();
  const marked = page.getByRole("dialog").locator("mark");
  await expect(marked).toHaveText(["# Theirs", "# Mine"]);
  await other.goto(`${server.url}/-/ui${EDITOR}`);
  await comment(other, "Theirs again");
  await button(other, "Save").click();
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("Paid");
  await agree(page, "Replace");
  await expect(marked).toHaveText(["# Theirs again", "# Mine"]);
  expect(errors.splice(0)).toEqual([expect.stringContaining("412")]);

  await page.keyboard.press("Escape");
  await expect(region(page, "On the server now")).toContainText("# Theirs again");
  await button(page, "Revert").click();
  await agree(page, "Revert");
  await expect(page.getByRole("textbox", { name: "Turtle" })).toContainText("# Theirs again");
  await other.close();
});

test("a stale tab deletes nothing that it has not shown", async ({ page, server }) => {
  await server.rules(external("Paid"));
  await logIn(page, server, "admin", EDITOR);
  await expect(page.getByRole("textbox", { name: "Turtle" })).toContainText(":Paid");
  await server.rules(external("Shipped"));
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText(/Somebody has saved.*:Shipped/s);
  await agree(page, "Delete");
  await expect(region(page, "Your rules")).toContainText("There are none yet");
});

test("the browser asks before a tab with a draft is closed, from any page", async ({
  page,
  server,
}) => {
  await server.rules(external("Paid"));
  await logIn(page, server, "admin", EDITOR);
  await page.getByRole("textbox", { name: "Turtle" }).click();
  await comment(page, "Mine");
  await go(page, "Firings");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  const dialog = await asked;
  expect(dialog.type()).toBe("beforeunload");
  await dialog.dismiss();
});

test("a stale page gives back no right that another has taken away", async ({
  page,
  browser,
  server,
}) => {
  const clerk = { name: "clerk", password: PASSWORD, rights: ["read", "write"] };
  await server.send("POST", "/-/api/users", "application/json", JSON.stringify(clerk));
  await logIn(page, server, "admin", "#/users");
  await button(page, "Change clerk").click();
  const other = await second(browser, server, "#/users");
  await button(other, "Change clerk").click();
  await other.getByRole("checkbox", { name: /^write/ }).uncheck();
  await button(other, "Save").click();
  await expect(other.getByRole("row", { name: "clerk" })).not.toContainText("write");

  await page.getByLabel("New password").fill("another password");
  await page.getByRole("checkbox", { name: /^metrics/ }).check();
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: "clerk" })).toContainText("read, metrics");
  await other.close();
});

test("Discard all takes the dead letters that it has asked about, and no more", async ({
  page,
  server,
  receiver,
}) => {
  receiver.status = 400;
  await server.allowReceiver();
  await server.rules(`:Noted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :n ?n" ;
    ev:takeAction [ a ev:Webhook ; ev:url "${receiver.url}" ] .`);
  await server.update("INSERT DATA { :a :n 1, 2 }");
  await logIn(page, server, "admin", "#/deliveries/dead");
  const tabs = page.locator("nav.tabs");
  await expect(tabs).toContainText("Dead letters (2)");
  await button(page, "Discard all").click();
  await expect(page.getByRole("dialog")).toContainText("Discard 2 dead letters");
  await server.update("INSERT DATA { :a :n 3 }");
  await expect(tabs).toContainText("Dead letters (3)");
  await agree(page, "Discard all");
  await expect(tabs).toContainText("Dead letters (1)");
  await expect(page.getByRole("row").last()).toContainText("n 3");
});
