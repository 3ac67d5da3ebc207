import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { button, go, link, logIn, ORDERS, test } from "./harness";

const MARKUP = "<img src=x onerror=alert(1)><b id=made>";

async function expectSound(page: Page, width: number): Promise<void> {
  await expect(page.locator("img[src], #made, [aria-busy=true]")).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html}`))).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
}

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
] as const) {
  test(`every page is accessible, fits, and shows data as text: ${colorScheme}, ${width} wide`, async ({
    page,
    server,
    receiver,
  }) => {
    Object.assign(receiver, { status: 400, answer: MARKUP });
    await server.allowReceiver();
    await server.rules(`${ORDERS} :Placed ev:takeAction [ a ev:Webhook ; ev:url "${receiver.url}" ] .
      :Noted a ev:View ; ev:into :noted ; ev:construct "CONSTRUCT { ?a :said ?b } WHERE { ?a :note ?b }" .
      :Banned a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "[] :bad ?text" ; ev:refuse "{{ text }}" .`);
    await server.update(`INSERT DATA { :a :note '${MARKUP}${"long".repeat(99)}' }`);
    await expect(server.update(`INSERT DATA { :a :bad '${MARKUP}' }`)).rejects.toThrow(MARKUP);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const visits: [() => Promise<unknown>, string][] = [
      [() => page.goto(`${server.url}/-/ui`), "Log in to Triplewire"],
      [() => logIn(page, server), MARKUP],
      [() => link(page, "Unpaid").click(), MARKUP],
      [() => link(page, "Open its Turtle").click(), "No errors"],
      [() => go(page, "Firings"), MARKUP],
      [() => link(page, "Placed").click(), "Dead letter"],
      [() => go(page, "Instances"), MARKUP],
      [() => go(page, "Deliveries"), "Nothing waits"],
      [() => link(page, "Dead letters (1)").click(), MARKUP],
      [() => link(page, "Late events").click(), "No event has been set aside"],
      [() => go(page, "SPARQL").then(() => button(page, "Run").click()), MARKUP],
      [() => button(page, "Watch").click(), "since commit 1"],
      [() => go(page, "Views"), ":noted"],
      [() => link(page, "Noted").click(), MARKUP],
      [() => go(page, "Commits"), MARKUP],
      [() => link(page, "Outside writes").click(), "no other writers"],
      [() => link(page, "Refused writes").click(), MARKUP],
      [() => go(page, "Edit"), "urn:shop"],
      [() => go(page, "Sources"), "Add one below"],
      [() => go(page, "Users"), "admin (you)"],
      [() => go(page, "Hosts"), "127.0.0.1"],
    ];
    for (const [visit, text] of visits) {
      await visit();
      await expect(page.getByRole("main")).toContainText(text);
      await expectSound(page, width);
    }
  });
}

test("on a phone, every box of a wide diagram is on the screen and names where it leads", async ({
  page,
  server,
}) => {
  const names = ["Paid", "Packed", "Labelled", "Weighed"];
  await server.rules(`${names.map((name) => `:${name} a ev:AtomicEvent ; ev:on ev:External .`).join(" ")}
    :Ready a ev:ComplexEvent ; ev:stages (
      [ ev:await [ ev:operator ev:And ; ev:operands :${names.join(", :")} ] ; ev:within "P1D" ; ev:onTimeout :Chase ] ) .
    :Chase a ev:Log .`);
  await page.setViewportSize({ width: 360, height: 800 });
  await logIn(page, server, "admin", "#/rules/Ready");
  const diagram = page.getByRole("group", { name: "Diagram" });
  await expect(diagram).toContainText("↳ to And");
  await expect(diagram).toContainText("on timeout");
  const boxes = diagram.locator(".box");
  const edges = await boxes.evaluateAll((all) =>
    all.map((box) => box.getBoundingClientRect()).flatMap(({ left, right }) => [left, right]),
  );
  expect(edges).toHaveLength(16);
  expect(edges.filter((x) => x < 0 || x > 360)).toEqual([]);
  await expectSound(page, 360);
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect(diagram.locator(".arrow")).toHaveCount(7);
});
