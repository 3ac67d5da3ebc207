// The frame around every page.

import { render, type VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { get } from "./api";
import { useLoad } from "./load";
import type { Documents, Right, Server } from "./schema";
import { ClusterPage } from "./pages/cluster";
import { CommitsPage } from "./pages/commits";
import { Deliveries } from "./pages/deliveries";
import { DocumentList } from "./pages/documents";
import { Editor } from "./pages/editor";
import { FiringPage } from "./pages/firing";
import { Firings } from "./pages/firings";
import { Overview } from "./pages/overview";
import { RulePage } from "./pages/rule";
import { SourcesPage } from "./pages/sources";
import { Sparql } from "./pages/sparql";
import { UsersPage } from "./pages/users";
import { Empty, Heading, Show } from "./parts/states";
import { SessionContext, useRoute, type Route, type Session } from "./session";
import "./styles/index.css";

/** Each page has one of `rights` as its need. */
type Entry = { title: string; rights: Right[]; view: (route: Route) => VNode };

const PAGES: Record<string, Entry> = {
  rules: {
    title: "Overview",
    rights: ["rules"],
    view: ({ item }) => (item ? <RulePage name={item} /> : <Overview />),
  },
  firings: {
    title: "Firings",
    rights: ["rules"],
    view: ({ item, query }) => (item ? <FiringPage id={item} /> : <Firings query={query} />),
  },
  deliveries: {
    title: "Deliveries",
    rights: ["rules"],
    view: ({ item }) => <Deliveries isDead={item === "dead"} />,
  },
  edit: {
    title: "Edit",
    rights: ["rules"],
    view: ({ item, query }) =>
      item ? <Editor graph={query.get("graph")} example={item} /> : <DocumentList />,
  },
  sparql: { title: "SPARQL", rights: ["read", "write", "rules"], view: () => <Sparql /> },
  commits: {
    title: "Commits",
    rights: ["read"],
    view: ({ query }) => <CommitsPage about={query.get("about") ?? ""} />,
  },
  cluster: { title: "Cluster", rights: ["rules"], view: () => <ClusterPage /> },
  sources: { title: "Sources", rights: ["sources"], view: () => <SourcesPage /> },
  users: { title: "Users", rights: ["accounts"], view: () => <UsersPage /> },
};

async function loadSession(): Promise<Omit<Session, "reload">> {
  const server = await get<Server>("server");
  const documents = server.rights.includes("rules") ? await get<Documents>("documents") : null;
  return { ...server, prefixes: documents?.prefixes ?? {} };
}

function App(): VNode {
  const loaded = useLoad(loadSession, []);
  if (!loaded.data) {
    return (
      <main>
        <Show loaded={loaded}>{() => null}</Show>
      </main>
    );
  }
  return <Frame session={{ ...loaded.data, reload: loaded.reload }} />;
}

function Frame({ session }: { session: Session }): VNode {
  const route = useRoute();
  const allowed = Object.entries(PAGES).filter(([, { rights }]) =>
    rights.some((right) => session.rights.includes(right)),
  );
  const shown = allowed.filter(([name]) => name !== "cluster" || session.frontEnd);
  const page = route.page || allowed[0]?.[0];
  const entry = allowed.find(([name]) => name === page)?.[1];
  const place = `${route.page}/${route.item}?${route.query.get("graph") ?? ""}`;
  const [main, isFirst] = [useRef<HTMLElement>(null), useRef(true)];
  useEffect(() => {
    if (!isFirst.current) main.current?.focus({ preventScroll: true });
    isFirst.current = false;
    scrollTo(0, 0);
  }, [place]);
  return (
    <SessionContext.Provider value={session}>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="top">
        <a class="brand" href="#/">
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d="M2 5h20M2 19h20M2 12h6l2-3 4 6 2-3h6" />
          </svg>
          Triplewire
        </a>
        <nav aria-label="Pages">
          {shown.map(([name, { title }]) => (
            <a href={`#/${name}`} aria-current={name === page ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <span class="who">
          {session.user} <Theme />
        </span>
      </header>
      <main ref={main} tabIndex={-1}>
        <div key={place}>
          {entry ? entry.view(route) : page ? <Refused page={page} /> : <NoPages />}
        </div>
      </main>
      <footer>
        Triplewire {session.version} · <a href="api/openapi.json">API</a> ·{" "}
        <a href="ui/licences.txt">Licences</a>
      </footer>
    </SessionContext.Provider>
  );
}

function NoPages(): VNode {
  return (
    <>
      <Heading title="Metrics" />
      <Empty>
        Your rights allow no page of the console. You can <a href="metrics">read the metrics</a>.
      </Empty>
    </>
  );
}

function Refused({ page }: { page: string }): VNode {
  const rights = Object.hasOwn(PAGES, page) ? PAGES[page]?.rights : undefined;
  return (
    <>
      <Heading title={rights ? "Not allowed" : "No such page"} />
      <Empty>
        {rights && `This page needs the right ${rights.join(" or ")}. Ask whoever manages users. `}
        <a href="#/">Go to the start</a>
      </Empty>
    </>
  );
}

function Theme(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "light dark");
  useEffect(() => {
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={(it) => setTheme(it.currentTarget.value)}>
      <option value="light dark">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

render(<App />, document.body.appendChild(document.createElement("div")));
