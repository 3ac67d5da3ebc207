// The frame around every page.

import { render, type VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { explain, get, request, TOKEN, UNAUTHORIZED } from "./api";
import { keepFor } from "./kept";
import { useLoad } from "./load";
import { hasSession, returnFromProvider } from "./login";
import type { Documents, LoginWays, Right, Server } from "./schema";
import { ClusterPage } from "./pages/cluster";
import { CommitsPage } from "./pages/commits";
import { Deliveries } from "./pages/deliveries";
import { DocumentList } from "./pages/documents";
import { Editor } from "./pages/editor";
import { FiringPage } from "./pages/firing";
import { Firings } from "./pages/firings";
import { HostsPage } from "./pages/hosts";
import { InstancesPage } from "./pages/instances";
import { LoginPage, LogOut } from "./pages/login";
import { Overview } from "./pages/overview";
import { RulePage } from "./pages/rule";
import { SourcesPage } from "./pages/sources";
import { Sparql } from "./pages/sparql";
import { UsersPage } from "./pages/users";
import { ViewsPage } from "./pages/views";
import { cancelQuestions } from "./parts/acts";
import { Download } from "./parts/download";
import { filterOf } from "./parts/filter";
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
    view: ({ item, query }) =>
      item ? <FiringPage id={item} /> : <Firings filter={filterOf(query)} />,
  },
  instances: {
    title: "Instances",
    rights: ["rules"],
    view: ({ query }) => <InstancesPage filter={filterOf(query)} />,
  },
  deliveries: {
    title: "Deliveries",
    rights: ["rules"],
    view: ({ item, query }) => <Deliveries item={item} filter={filterOf(query)} />,
  },
  edit: {
    title: "Edit",
    rights: ["rules"],
    view: ({ item, query }) =>
      item ? <Editor graph={query.get("graph")} example={item} /> : <DocumentList />,
  },
  sparql: { title: "SPARQL", rights: ["read", "write", "rules"], view: () => <Sparql /> },
  views: { title: "Views", rights: ["rules"], view: () => <ViewsPage /> },
  commits: {
    title: "Commits",
    rights: ["read", "rules"],
    view: ({ item, query }) => <CommitsPage item={item} about={filterOf(query).about} />,
  },
  cluster: { title: "Cluster", rights: ["rules"], view: () => <ClusterPage /> },
  sources: { title: "Sources", rights: ["sources"], view: () => <SourcesPage /> },
  users: { title: "Users", rights: ["accounts"], view: () => <UsersPage /> },
  hosts: { title: "Hosts", rights: ["accounts"], view: () => <HostsPage /> },
};

/** It has no session if a login is needed. */
type Start = { ways: LoginWays; session?: Omit<Session, "reload"> };

const ENDED =
  "Your session has ended. If that happens right after a login, a load balancer is sending your requests to different servers.";

async function loadStart(onEnded: () => void): Promise<Start> {
  const token = localStorage.getItem(TOKEN);
  let ways = await get<LoginWays>("session");
  if (ways.needed && token) {
    // The session has ended. Without its token, other credentials or an open server may let the browser in.
    if (localStorage.getItem(TOKEN) === token) {
      localStorage.removeItem(TOKEN);
      onEnded();
    }
    ways = await get("session");
  }
  if (ways.needed) return { ways };
  const server = await get<Server>("server");
  const documents = server.rights.includes("rules") ? await get<Documents>("documents") : null;
  keepFor(server.user);
  return { ways, session: { ...server, prefixes: documents?.prefixes ?? {} } };
}

function App(props: { loginError?: string }): VNode {
  const [loginError, setLoginError] = useState(props.loginError);
  const loaded = useLoad(() => loadStart(() => setLoginError(ENDED)), []);
  const { data, reload } = loaded;
  useEffect(() => {
    addEventListener(UNAUTHORIZED, reload);
    // Another tab has logged in or out.
    addEventListener("storage", ({ key }) => key === TOKEN && reload());
  }, []);
  useEffect(() => data?.session && setLoginError(undefined), [data]);
  if (data?.session) return <Frame key={data.session.user} session={{ ...data.session, reload }} />;
  return (
    <main>
      <Show loaded={loaded}>
        {({ ways }) => <LoginPage ways={ways} error={loginError} done={reload} />}
      </Show>
    </main>
  );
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
  // This runs before the page is painted. Later it would take the focus from a field that the user has reached.
  useLayoutEffect(() => {
    if (!isFirst.current) {
      main.current?.focus({ preventScroll: true });
      // Others may have changed the prefixes, or the user's rights.
      session.reload();
    }
    isFirst.current = false;
    scrollTo(0, 0);
    return cancelQuestions;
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
          {session.user}
          {hasSession() && <LogOut />}
        </span>
      </header>
      <main ref={main} tabIndex={-1}>
        <div key={place}>
          {entry ? entry.view(route) : page ? <Refused page={page} /> : <Metrics />}
        </div>
      </main>
      <footer>
        Triplewire {session.version} ·{" "}
        <Download label="API" file="openapi.json" text={() => textOf("api/openapi.json")} /> ·{" "}
        <a href="ui/licences.txt">Licences</a> · <Theme />
      </footer>
    </SessionContext.Provider>
  );
}

async function textOf(target: string): Promise<string> {
  return (await request(target)).text();
}

function Metrics(): VNode {
  return (
    <>
      <Heading title="Metrics" />
      <p class="muted">Your rights allow no other page.</p>
      <Show loaded={useLoad(() => textOf("metrics"), [])}>{(text) => <pre>{text}</pre>}</Show>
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
      <option value="light dark">Auto theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

const root = document.body.appendChild(document.createElement("div"));
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
returnFromProvider().then(
  () => render(<App />, root),
  (error: unknown) => render(<App loginError={explain(error)} />, root),
);
