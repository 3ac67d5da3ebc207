// Numbers, times and names as people read them.

export function number(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1_000 };

/** In the largest unit that gives it exactly. */
export function duration(millis: number): string {
  const unit = Object.entries(UNITS).find(([, size]) => millis >= size && millis % size === 0);
  return unit ? counted(millis / unit[1], unit[0]) : `${number(millis)} ms`;
}

/** In the largest unit that it reaches and the next one, and marked if that is not all of it. */
export function roughly(millis: number): string {
  const sizes = [...Object.values(UNITS), 1].filter((size) => size <= millis);
  const [large = 1, small = 1] = sizes;
  const parts = [millis - (millis % large), (millis % large) - (millis % small)];
  const text = parts.filter(Boolean).map(duration).join(" ") || duration(0);
  return millis % small ? `over ${text}` : text;
}

/** The first few of some names. */
export function some(names: string[]): string {
  return names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
}

/** In the browser's zone. Today needs no date. */
export function moment(time: string): string {
  const date = new Date(time);
  const clock = date.toLocaleTimeString("sv");
  const day = date.toLocaleDateString("sv");
  return day === new Date().toLocaleDateString("sv") ? clock : `${day} ${clock}`;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const USUAL = {
  rdf: "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  rdfs: "http://www.w3.org/2000/01/rdf-schema#",
  xsd: "http://www.w3.org/2001/XMLSchema#",
};

export function prefixed(iri: string, prefixes: Record<string, string>): string | undefined {
  return Object.entries({ ...USUAL, ...prefixes })
    .filter(
      ([, start]) => iri.startsWith(start) && /^[\p{L}\d_.-]+$/u.test(iri.slice(start.length)),
    )
    .map(([name, start]) => `${name}:${iri.slice(start.length)}`)[0];
}

/** The IRI or lexical form that somebody means, who may have written it as the console shows it. */
export function bare(text: string, prefixes: Record<string, string>): string {
  // eslint-disable-next-line no-control-regex -- JSON has these only as escapes.
  const quoted = /^("(?:[^"\\\0-\x1f]|\\["\\bfnrt]|\\u[\da-fA-F]{4})+")(?:@[\w-]+|\^\^\S+)?$/.exec(
    text,
  );
  if (quoted?.[1]) return JSON.parse(quoted[1]) as string;
  const known = Object.entries({ ...USUAL, ...prefixes }).find(([name]) =>
    text.startsWith(`${name}:`),
  );
  return known ? known[1] + text.slice(known[0].length + 1) : text.replace(/^<([^\s<>]*)>$/, "$1");
}

/** An action's id is its IRI, or says where it is used. */
export function actionName(id: string): string {
  return /^\w+:/.test(id) ? id.replace(/.*[/#:](?=.)/, "") : id;
}
