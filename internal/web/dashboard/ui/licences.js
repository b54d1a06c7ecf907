// Writes the licence of each package that esbuild says it bundled.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const { inputs } = JSON.parse(readFileSync("node_modules/.bundle.json", "utf8"));
const folders = new Set(Object.keys(inputs).flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));

const sections = [...folders].sort().flatMap((folder) => {
  const files = readdirSync(folder).filter((name) => /^(licen[sc]e|copying|notice)/i.test(name));
  if (files.length === 0) throw new Error(`${folder} has no licence file, so it cannot be bundled`);
  const name = folder.replace("node_modules/", "");
  return files.map((file) => `==> ${name}/${file} <==\n${readFileSync(`${folder}/${file}`, "utf8")}`);
});

// A source file may credit someone whom its package's licence does not. esbuild keeps such comments, at the end.
for (const file of readdirSync("../dist").filter((name) => /\.(js|css)$/.test(name)).sort()) {
  const comments = readFileSync(`../dist/${file}`, "utf8").match(/^\/\*! Bundled license information:.*/ms)?.[0];
  if (comments?.includes("Copyright")) sections.push(`==> from comments in the source <==\n${comments}`);
}
writeFileSync("../dist/licences.txt", sections.join("\n"));
