// Compiles a plugin with Paseo's own modules, and writes the outcome to a file.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { moveHome } from "./machine";

type Input = {
  dir: string;
  home: string;
  resultFile: string;
  entries: { client: string | null; server: string | null };
  modules: { manifest: string; compiler: string; evaluator: string };
};
type Failure = { message?: string; errors?: { text: string; location?: { file: string; line: number; column: number } }[] };

const input: Input = JSON.parse(readFileSync(0, "utf8"));
moveHome(input.home);

async function internal(path: string, name: string) {
  const expected = `expected ${path} to export the function ${name}`;
  const module = await import(pathToFileURL(path).href).catch((error) => Promise.reject(new Error(`${expected}\n${error}`)));
  if (typeof module[name] !== "function") throw new Error(expected);
  return module[name];
}

let stage = "load";
let result: object;
try {
  const readManifest = await internal(input.modules.manifest, "readPluginManifest");
  const compile = await internal(input.modules.compiler, "compilePlugin");
  await internal(input.modules.evaluator, "evaluateBundle");
  stage = "manifest";
  await readManifest(input.dir);
  stage = "compile";
  const bundles = await compile(input.entries);
  stage = "load";
  for (const side of ["client", "server"] as const) {
    if (input.entries[side] && typeof bundles?.[`${side}Bundle`] !== "string") {
      throw new Error(`expected compilePlugin of ${input.modules.compiler} to return ${side}Bundle as a string`);
    }
  }
  result = { bundles: { client: bundles.clientBundle, server: bundles.serverBundle } };
} catch (error) {
  const { message, errors } = Object(error) as Failure;
  const lines = (message ?? String(error)).split("\n").map((text) => ({ text }));
  result = { stage, errors: errors?.[0]?.text ? errors.map(({ text, location }) => ({ text, location })) : lines };
}
writeFileSync(input.resultFile, JSON.stringify(result));
// The compiler keeps a worker.
process.exit(0);
