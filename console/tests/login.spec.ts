import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";
import Provider from "oidc-provider";
import {
  agree,
  button,
  enterPassword,
  go,
  link,
  listen,
  logIn,
  ORDERS,
  PASSWORD,
  PREFIXES,
  region,
  test,
  write,
} from "./harness";

const EDITOR = "#/edit/saved?graph=urn:shop";

test("a wrong password is named, and a logout ends the session in every tab", async ({
  page,
  server,
  errors,
}) => {
  await page.goto(`${server.url}/-/ui#/users`);
  await enterPassword(page, "admin", "wrong horse");
  await expect(page.getByRole("alert")).toContainText("password");
  expect(errors.splice(0)).toEqual([expect.stringContaining("401")]);
  await enterPassword(page, "admin");
  await expect(page.getByRole("main")).toContainText("admin (you)");
  const download = page.waitForEvent("download");
  await button(page, "API").click();
  expect(await text(await (await download).createReadStream())).toContain("/-/api/session");

  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await expect(tab.getByRole("main")).toContainText("admin (you)");
  const token = await page.evaluate(() => localStorage.getItem("token"));
  const headers = { authorization: `Bearer ${token}` };
  const status = async (): Promise<number> =>
    (await fetch(`${server.url}/-/api/users`, { headers })).status;
  expect(await status()).toBe(200);
  await button(page, "Log out").click();
  await expect(button(page, "Log in")).toBeVisible();
  await expect(button(tab, "Log in")).toBeVisible();
  expect(await status()).toBe(401);
});

test("a draft outlasts the end of a session, and a logout asks about it", async ({
  page,
  server,
  errors,
}) => {
  await server.rules(ORDERS);
  const author = { name: "author", password: "another password", rights: ["rules"] };
  await server.send("POST", "/-/api/users", "application/json", JSON.stringify(author));
  await page.goto(`${server.url}/-/ui${EDITOR}`);
  await enterPassword(page, author.name, author.password);
  await write(page, "Turtle", `${PREFIXES}# Mine`);
  const change = JSON.stringify({ password: PASSWORD });
  await server.send("PATCH", "/-/api/users/author", "application/json", change);
  await page.keyboard.type(" too");
  await expect(page.getByRole("main")).toContainText(/session has ended.*keeps a draft/);
  await enterPassword(page, "admin");
  const turtle = page.getByRole("textbox", { name: "Turtle" });
  await expect(turtle).toContainText(":Placed");
  await button(page, "Log out").click();
  await enterPassword(page, "author");
  await go(page, "Edit");
  await link(region(page, "Not saved"), "urn:shop").click();
  await expect(turtle).toContainText("# Mine");
  expect(errors.splice(0).filter((it) => !it.includes("401"))).toEqual([]);

  await button(page, "Log out").click();
  await agree(page, "Log out");
  await expect(button(page, "Log in")).toBeVisible();
  await logIn(page, server, "author", EDITOR);
  await expect(turtle).toContainText(":Placed");
});

test("an author needs an administrator to allow a host, who can take it back", async ({
  page,
  browser,
  server,
}) => {
  const author = { name: "author", password: PASSWORD, rights: ["rules"] };
  await server.send("POST", "/-/api/users", "application/json", JSON.stringify(author));
  await logIn(page, server, "author", "#/edit/blank");
  const action = '[ a ev:Webhook ; ev:url "http://127.0.0.1:9/" ]';
  await write(page, "Turtle", `${PREFIXES}${ORDERS} :Paid ev:takeAction ${action} .`);
  await expect(page.getByRole("main")).toContainText("right accounts to allow 127.0.0.1");

  const admin = await browser.newPage();
  await logIn(admin, server, "admin", "#/hosts");
  await admin.getByRole("textbox", { name: "Host" }).fill("127.0.0.1");
  await button(admin, "Allow the host").click();
  await agree(admin, "Allow");
  await expect(admin.getByRole("row", { name: "127.0.0.1" })).toBeVisible();
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Unpaid");

  await button(admin, "Remove 127.0.0.1").click();
  await agree(admin, "Remove");
  await expect(admin.getByRole("main")).toContainText("No host is allowed");
  await admin.close();
});

test.describe("without users", () => {
  test.use({ isOpen: true });

  test("whoever adds the first user, or changes their own password, stays logged in", async ({
    page,
    server,
  }) => {
    await page.goto(`${server.url}/-/ui#/users`);
    await page.getByLabel("Name").fill("first");
    await page.getByLabel("Password").fill(PASSWORD);
    await button(page, "Add the user").click();
    await expect(page.getByRole("main")).toContainText("first (you)");
    await button(page, "Change first").click();
    await page.getByLabel("New password").fill("another password");
    await button(page, "Save").click();
    await expect(button(page, "Add the user")).toBeVisible();
    await go(page, "Hosts");
    await expect(page.getByRole("main")).toContainText("No host is allowed");
  });
});

const RIGHTS = new Map<string, string[]>();

/** The provider's own page takes any name. */
async function askForName(
  provider: Provider,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { prompt, session } = await provider.interactionDetails(request, response);
  const typed = new URLSearchParams(await text(request)).get("account");
  const accountId = prompt.name === "login" ? typed : session?.accountId;
  if (!accountId) {
    response.writeHead(200, { "content-type": "text/html" });
    response.end(
      '<link rel=icon href="data:,"><form method=post><label>Account <input name=account></label></form>',
    );
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: "triplewire" });
  grant.addOIDCScope("openid");
  const consent = { grantId: await grant.save() };
  const result = prompt.name === "login" ? { login: { accountId }, consent } : { consent };
  await provider.interactionFinished(request, response, result);
}

const providerTest = test.extend({
  settings: async ({ browserName }, use) => {
    const listener = createServer();
    const issuer = await listen(listener);
    const provider = new Provider(issuer, {
      // A native client may come back to any port of loopback.
      clients: [
        {
          client_id: "triplewire",
          client_secret: browserName,
          application_type: "native",
          grant_types: ["authorization_code", "refresh_token"],
          redirect_uris: ["http://127.0.0.1/-/ui"],
        },
      ],
      claims: { openid: ["sub", "rights"] },
      conformIdTokenClaims: false,
      cookies: { keys: [browserName] },
      issueRefreshToken: () => true,
      ttl: { IdToken: 2 },
      features: { devInteractions: { enabled: false } },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, rights: RIGHTS.get(sub) ?? [] }),
      }),
    });
    const serve = provider.callback();
    listener.on("request", (request: IncomingMessage, response: ServerResponse) => {
      const isOwn = request.url?.startsWith("/interaction/");
      void (isOwn ? askForName(provider, request, response) : serve(request, response));
    });
    await use({
      "oidc-issuer": issuer,
      "oidc-audience": "triplewire",
      "oidc-client-secret": browserName,
    });
    listener.close().closeAllConnections();
  },
});

providerTest(
  "a user of an OIDC provider logs in, gets new rights with a new token, and logs out",
  async ({ page, server, errors }) => {
    const signOn = async (account: string): Promise<void> => {
      await button(page, "Log in with single sign-on").click();
      await page.getByLabel("Account").fill(account);
      await page.keyboard.press("Enter");
    };
    RIGHTS.set("clerk", ["read"]);
    await page.goto(`${server.url}/-/ui#/commits`);
    await signOn("clerk");
    await expect(page.getByRole("banner")).toContainText("clerk");
    await expect(page.getByRole("main")).toContainText("No commit is kept");
    expect(page.url()).toBe(`${server.url}/-/ui#/commits`);

    RIGHTS.set("clerk", ["read", "sources"]);
    await expect(async () => {
      await page.reload();
      await expect(link(page, "Sources")).toBeVisible({ timeout: 1_000 });
    }).toPass();

    await button(page, "Log out").click();
    await signOn("guest");
    await expect(page.getByRole("alert")).toContainText("right");
    expect(errors.splice(0)).toEqual([expect.stringContaining("403")]);
    await page.goto(`${server.url}/-/ui?state=other&code=stolen`);
    await expect(page.getByRole("alert")).toContainText("did not begin in this tab");
  },
);
