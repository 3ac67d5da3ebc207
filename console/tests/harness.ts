// A real server, mostly with one user, a receiver for its webhooks, and a page that may log no error.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

const PROGRAM = resolve(process.env.CARGO_TARGET_DIR ?? "../target", "debug/triplewire");

export const PASSWORD = "correct horse";
export const AUTHORIZATION = `Basic ${btoa(`admin:${PASSWORD}`)}`;
export const PREFIXES =
  "PREFIX ev: <http://EventFramework/Schema/> PREFIX : <http://example.org/shop/>\n";

type Server = {
  url: string;
  /** As the first user. */
  send: (method: string, path: string, type: string, body: string) => Promise<void>;
  rules: (turtle: string) => Promise<void>;
  update: (text: string) => Promise<void>;
  stop: () => void;
  /** Gives its name. */
  addWorker: () => Promise<string>;
};
type Receiver = {
  url: string;
  status: number;
  headers?: Record<string, string>;
  answer: string;
  bodies: string[];
};

/** For a test that needs no browser. */
export const serverTest = base.extend<{ isCluster: boolean; isOpen: boolean; server: Server }>({
  isCluster: [false, { option: true }],
  isOpen: [false, { option: true }],

  server: async ({ browserName, isCluster, isOpen }, use) => {
    const cwd = mkdtempSync(join(tmpdir(), browserName));
    if (!isOpen)
      execFileSync(PROGRAM, ["user", "add", "admin"], { cwd, input: PASSWORD, stdio: "pipe" });
    const children: ChildProcess[] = [];
    const ends: Promise<unknown>[] = [];
    /** Gives what the first group of `sign` finds in its log. */
    const start = async (program: string, flags: string[], sign: RegExp): Promise<string> => {
      const child = spawn(program, flags, { cwd, env: { NO_PROXY: "*", PATH: process.env.PATH } });
      let log = "";
      children.push(child);
      ends.push(once(child, "exit"));
      child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
      await expect.poll(() => log).toMatch(sign);
      return sign.exec(log)?.[1] ?? "";
    };
    const stop = (): void => children.forEach((child) => child.kill("SIGKILL"));
    const flags = ["--allow-hosts", "127.0.0.1"];
    if (isCluster) {
      const own = ["-js", "-sd", ".", "-a", "127.0.0.1", "-p", "-1"];
      flags.push("--nats", await start("nats-server", own, /client connections on (.*)\n/));
    }
    const serve = ["serve", "--listen", "127.0.0.1:0", ...flags];
    const url = await start(PROGRAM, serve, /console is at (.*)\/-\/ui\n/);
    const send: Server["send"] = async (method, path, type, body) => {
      const headers = { "content-type": type, authorization: AUTHORIZATION };
      const response = await fetch(url + path, { method, headers, body });
      expect(response.ok, await response.text()).toBe(true);
    };
    await use({
      url,
      send,
      rules: (turtle) =>
        send("PUT", "/-/rules/data?graph=urn:shop", "text/turtle", PREFIXES + turtle),
      update: (update) =>
        send("POST", "/ds/update", "application/sparql-update", PREFIXES + update),
      stop,
      addWorker: () => start(PROGRAM, ["worker", ...flags], /this is worker (\S+)/),
    });
    stop();
    await Promise.all(ends);
    rmSync(cwd, { recursive: true });
  },
});

export const test = serverTest.extend<{ receiver: Receiver; errors: string[] }>({
  receiver: async ({ browserName }, use) => {
    const receiver: Receiver = { url: "", status: 200, answer: "", bodies: [] };
    const listener = createServer((request, response) => {
      void text(request).then((body) => {
        receiver.bodies.push(body);
        response.writeHead(receiver.status, receiver.headers).end(receiver.answer);
      });
    }).listen(0, "127.0.0.1");
    await once(listener, "listening");
    receiver.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/${browserName}`;
    await use(receiver);
    listener.close().closeAllConnections();
  },

  // A test that expects some takes them out.
  errors: [
    async ({ page, server }, use) => {
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on(
        "console",
        (it) => ["error", "warning"].includes(it.type()) && errors.push(it.text()),
      );
      page.on("request", (it) => it.url().startsWith(server.url) || errors.push(it.url()));
      await use(errors);
      await page.close();
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
});

/** Answers the browser's request for a name and password, and opens a page of the console. */
export async function logIn(
  page: Page,
  server: Server,
  username = "admin",
  hash = "",
): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  let wasAsked = false;
  browser.on("Fetch.requestPaused", ({ requestId }) => {
    browser.send("Fetch.continueRequest", { requestId }).catch(() => undefined);
  });
  browser.on("Fetch.authRequired", ({ requestId }) => {
    wasAsked = true;
    const authChallengeResponse = {
      response: "ProvideCredentials",
      username,
      password: PASSWORD,
    } as const;
    void browser.send("Fetch.continueWithAuth", { requestId, authChallengeResponse });
  });
  await browser.send("Fetch.enable", { handleAuthRequests: true });
  await page.goto(`${server.url}/-/ui${hash}`);
  await expect(page.getByRole("banner")).toContainText(username);
  // From here on, only what the browser remembers lets it in.
  await browser.detach();
  expect(wasAsked).toBe(true);
}

export const link = (within: Page | Locator, name: string): Locator =>
  within.getByRole("link", { name, exact: true });
export const button = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole("button", { name, exact: true });
export const agree = (page: Page, verb: string): Promise<void> =>
  button(page.getByRole("dialog"), verb).click();
export const region = (page: Page, name: string | RegExp): Locator =>
  page.getByRole("region", { name });
export const go = (page: Page, name: string): Promise<void> =>
  link(page.getByRole("navigation", { name: "Pages" }), name).click();

/** Replaces the text of an editor. */
export async function write(page: Page, name: string, content: string): Promise<void> {
  await page.getByRole("textbox", { name }).press("ControlOrMeta+a");
  await page.keyboard.insertText(content);
}
