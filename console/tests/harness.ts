// A real server, mostly with one user, a receiver for its webhooks, and a page that may log no error.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Server as Listener } from "node:http";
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
export const ORDERS = `
  :Placed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :note ?note FILTER(?note != 'skip')" .
  :Paid a ev:AtomicEvent ; ev:on ev:External .
  :Unpaid a ev:ComplexEvent ; ev:partitionBy "?order" ; ev:takeAction [ a ev:Log ] ; ev:stages (
    [ ev:await :Placed ] [ ev:await [ ev:operator ev:Not ; ev:operands :Paid ] ; ev:within "P1D" ] ) .`;

export type Server = {
  url: string;
  upstream?: string;
  /** As the first user. */
  send: (method: string, path: string, type: string, body: string) => Promise<void>;
  rules: (turtle: string) => Promise<void>;
  update: (text: string) => Promise<void>;
  /** Posts each object as an event. */
  post: (rule: string, ...events: object[]) => Promise<void>;
  /** Lets saved rules call the receiver. */
  allowReceiver: () => Promise<void>;
  stop: () => void;
  /** Gives its name. */
  addWorker: () => Promise<string>;
};
type Options = {
  isCluster: boolean;
  isOpen: boolean;
  isProxy: boolean;
  settings: Record<string, string>;
};
type Receiver = {
  url: string;
  status: number;
  headers?: Record<string, string>;
  answer: string;
  bodies: string[];
};

/** Gives the URL of a listener, once it has a free port. */
export async function listen(listener: Listener): Promise<string> {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
}

async function startStore(directory: string): Promise<{ url: string; stop: () => void }> {
  const placeholder = createServer();
  const url = await listen(placeholder);
  await once(placeholder.close(), "close");
  const run = (...words: string[]): void =>
    void execFileSync("../fuseki-compat/stores.sh", words, { stdio: "ignore" });
  run("start", "oxigraph", new URL(url).port, directory);
  return { url, stop: () => run("stop", "oxigraph", directory) };
}

/** For a test that needs no browser. */
export const serverTest = base.extend<Options & { server: Server }>({
  isCluster: [false, { option: true }],
  isOpen: [false, { option: true }],
  isProxy: [false, { option: true }],
  settings: [{}, { option: true }],

  server: async ({ browserName, isCluster, isOpen, isProxy, settings }, use) => {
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
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    if (isCluster) {
      const own = ["-js", "-sd", ".", "-a", "127.0.0.1", "-p", "-1"];
      flags.push("--nats", await start("nats-server", own, /client connections on (.*)\n/));
    }
    const store = isProxy ? await startStore(join(cwd, "store")) : undefined;
    if (store) flags.push("--upstream", store.url);
    const serve = ["serve", "--listen", "127.0.0.1:0", ...flags];
    const url = await start(PROGRAM, serve, /console is at (.*)\/-\/ui\n/);
    const send: Server["send"] = async (method, path, type, body) => {
      const headers = { "content-type": type, authorization: AUTHORIZATION };
      const response = await fetch(url + path, { method, headers, body });
      expect(response.ok, await response.text()).toBe(true);
    };
    await use({
      url,
      upstream: store?.url,
      send,
      rules: (turtle) =>
        send("PUT", "/-/rules/data?graph=urn:shop", "text/turtle", PREFIXES + turtle),
      update: (update) =>
        send("POST", "/ds/update", "application/sparql-update", PREFIXES + update),
      post: (rule, ...events) =>
        send("POST", `/-/events/${rule}`, "application/json", JSON.stringify(events)),
      allowReceiver: () => send("POST", "/-/api/hosts", "application/json", '{"host":"127.0.0.1"}'),
      stop,
      addWorker: () => start(PROGRAM, ["worker", ...flags], /this is worker (\S+)/),
    });
    stop();
    await Promise.all(ends);
    store?.stop();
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
    });
    receiver.url = `${await listen(listener)}/${browserName}`;
    await use(receiver);
    listener.close().closeAllConnections();
  },

  // A test that expects some takes them out.
  errors: [
    async ({ page, server, settings }, use) => {
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on(
        "console",
        (it) => ["error", "warning"].includes(it.type()) && errors.push(it.text()),
      );
      const known = [server.url, `blob:${server.url}`, settings["oidc-issuer"] ?? server.url];
      page.on(
        "request",
        (it) => known.some((url) => it.url().startsWith(url)) || errors.push(it.url()),
      );
      await use(errors);
      await page.close();
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
});

export async function enterPassword(page: Page, name: string, password = PASSWORD): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await button(page, "Log in").click();
}

/** Opens a page of the console, by way of the login page. */
export async function logIn(
  page: Page,
  server: Server,
  username = "admin",
  hash = "",
): Promise<void> {
  await page.goto(`${server.url}/-/ui${hash}`);
  await enterPassword(page, username);
  await expect(page.getByRole("banner")).toContainText(username);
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
