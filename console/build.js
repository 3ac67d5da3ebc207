// Builds `dist/`, which is committed so that Cargo alone can build Triplewire.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { parse } from "smol-toml";

/** @param {string} path @returns {string} */
const read = (path) => readFileSync(path, "utf8");

/**
 * A rule file, with the first test beside it as its sample.
 * @param {string} title @param {string} about @param {string} path
 * @returns {import("./src/model").Example}
 */
function example(title, about, path) {
  const file = parse(read(path.replace(".ttl", ".test.toml")));
  const [test] = /** @type {import("./src/model").Sample[]} */ (/** @type {unknown} */ (file.test));
  const { data, steps = [], replies, endpoints, fails } = test ?? {};
  const turtle = read(path);
  return {
    id: path.replace(/.*\/|\.ttl/g, ""),
    title,
    about: about.replaceAll("`", ""),
    turtle,
    rules: turtle.match(/(?<=^:)\w+(?= a ev:(AtomicEvent|ComplexEvent|Stream))/gm) ?? [],
    sample: {
      ...{ data, replies, endpoints, fails },
      steps: steps.map(({ wait, update, origin, event, fields, topic, body }) => {
        return { wait, update, origin, event, fields, topic, body };
      }),
    },
  };
}

const cookbook = read("../docs/cookbook.md").matchAll(/^\| \[(.+)\]\((.+)\) \| (.+) \|$/gm);
const examples = [
  example("Unpaid order", "Two triggers and a deadline", "../src/cli/starter/orders.ttl"),
  ...[...cookbook].map(([, title = "", path = "", about = ""]) => example(title, about, path)),
];

const { metafile } = await build({
  entryPoints: { console: "src/main.tsx" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  lineLimit: 200,
  banner: { js: "/* The notices of the libraries in this file are in licences.txt. */" },
  legalComments: "none",
  define: { EXAMPLES: JSON.stringify(examples) },
});
copyFileSync("src/index.html", "dist/index.html");

// The graph layout comes with its graph library inside it.
const inputs = [...Object.keys(metafile.inputs), "node_modules/@dagrejs/graphlib"];
const libraries = inputs.flatMap((path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const notices = [...new Set(libraries)].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!licence) throw new Error(`${folder} has no licence`);
  return `${folder.replace("node_modules/", "")}\n\n${read(`${folder}/${licence}`)}`;
});
writeFileSync("dist/licences.txt", notices.join("\n\n"));
