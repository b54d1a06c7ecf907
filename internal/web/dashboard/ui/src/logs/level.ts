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

function levelOfNumber(n: number): Level {
  // syslog counts down from 7 for debug, and pino up from 10 for trace.
  if (n < 10) return n <= 3 ? "error" : n === 4 ? "warn" : n <= 6 ? "info" : "debug";
  return n >= 50 ? "error" : n >= 40 ? "warn" : n >= 30 ? "info" : "debug";
}

// A tag may follow a time, a pid or other tags, but not prose: "no error found" reports nothing.
const lead = String.raw`^(?:[^\p{L}]|[AP]M\b|(?<=\d)[TZ]|(?<=\d )[A-Z]{3,4}(?= \[)|\[[^\]]*\]|npm |time=\S+ |level=){0,60}?`;
const tag = new RegExp(String.raw`${lead}\b(${levelWords})(?=[\]:!|)]|\s|$)`, "iu");
const headLength = 120;

/** recordOf returns the JSON object that a line is, if it is one. */
export function recordOf(message: string): Record<string, unknown> | undefined {
  if (!/^\s*\{/.test(message)) return undefined;
  try {
    return JSON.parse(message);
  } catch {
    return undefined;
  }
}

/** levelOf returns the level that a line reports, which says more than the stream that it came on. */
export function levelOf(message: string): Level | undefined {
  const record = recordOf(message);
  if (!record) return levelOfWord(tag.exec(message.slice(0, headLength))?.[1] ?? "");
  const level = record.level ?? record.severity ?? record.lvl ?? record.levelname ?? record["log.level"];
  if (typeof level === "number") return levelOfNumber(level);
  return typeof level === "string" ? levelOfWord(level) : undefined;
}
