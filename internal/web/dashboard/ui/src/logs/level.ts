// internal/base/errorline grades whole lines. These words are only for painting.
export type Level = "debug" | "info" | "warn" | "error";

const words: Record<Level, string> = {
  debug: "trace|debug|dbg|verbose",
  info: "info|inf|notice|log",
  warn: "warning|warn|wrn",
  error: "error|err|fatal|panic|critical|crit|alert|emergency|emerg|severe",
};

const byWord = new Map(Object.entries(words).flatMap(([level, names]) => names.split("|").map((name) => [name, level as Level])));

export const levelWords = [...byWord.keys()].join("|");

export const levelOfWord = (word: string): Level | undefined => byWord.get(word.toLowerCase());

/** recordOf returns the JSON object that a line is, if it is one. */
export function recordOf(message: string): Record<string, unknown> | undefined {
  if (!/^\s*\{/.test(message)) return undefined;
  try {
    return JSON.parse(message);
  } catch {
    return undefined;
  }
}
