import { coloured, type Look } from "./colours";
import { levelOfWord, levelWords, recordOf } from "./level";

export interface Token {
  text: string;
  kind?: string;
  look?: Look;
  /** The URL that it is a part of. */
  href?: string;
}

// A longer line is shown plain: it would be thousands of elements.
const longestPainted = 8000;

const jsonToken = /("(?:[^"\\]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*|true|false|null|\s+|./gs;
const proseToken = new RegExp(
  String.raw`(https?://[^\s"'<>]*[^\s"'<>.,;:)\]])|\b(${levelWords.toUpperCase()})\b|(?<![\w.:/-])\d+(?:\.\d+)?(?:ms|s|%)?(?![\w:/-]|\.\w)`,
  "g",
);

/** The text is painted rather than the parsed value, which would round long numbers and reorder keys. */
function paintJSON(message: string, pretty: boolean): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  let previous = "";
  const indent = (extra = 0) => `\n${"  ".repeat(depth + extra)}`;
  for (const [text, string, colon] of message.matchAll(jsonToken)) {
    if (pretty && !text.trim()) continue;
    const closes = text === "}" || text === "]";
    const opened = previous === "{" || previous === "[";
    if (closes) depth--;
    if (pretty && (opened !== closes || previous === ",")) tokens.push({ text: indent() });
    if (text === "{" || text === "[") depth++;
    previous = text;
    if (string && colon) tokens.push({ text: string, kind: "key" }, { text: pretty ? ": " : colon });
    else if (string)
      tokens.push({ text: pretty ? `"${JSON.parse(string).replaceAll("\n", indent(1))}"` : string, kind: "string" });
    else tokens.push({ text, kind: /^[-\d]/.test(text) ? "number" : /^[tfn]/.test(text) ? "literal" : undefined });
  }
  return tokens;
}

function paintProse(message: string): Token[] {
  const tokens: Token[] = [];
  let end = 0;
  for (const { 0: text, 1: url, 2: word, index } of message.matchAll(proseToken)) {
    tokens.push({ text: message.slice(end, index) }, { text, kind: url ? "url" : word ? levelOfWord(word) : "number" });
    end = index + text.length;
  }
  return [...tokens, { text: message.slice(end) }];
}

/** paintColoured keeps a program's own colours in place of ours, and still links its URLs. */
function paintColoured(message: string, styled: string): Token[] {
  const stretches = coloured(styled).filter(({ text }) => text);
  const tokens: Token[] = [];
  let used = 0;
  for (const { text, kind } of paintProse(message)) {
    for (let at = 0, stretch = stretches[0]; stretch && at < text.length; stretch = stretches[0]) {
      const size = Math.min(text.length - at, stretch.text.length - used);
      tokens.push({ text: text.slice(at, at + size), look: stretch.look, href: kind === "url" ? text : undefined });
      at += size;
      used += size;
      if (used < stretch.text.length) continue;
      stretches.shift();
      used = 0;
    }
  }
  return tokens;
}

export function paint(message: string, pretty: boolean, styled?: string): Token[] {
  if (styled && message.length <= longestPainted && !(pretty && recordOf(message))) return paintColoured(message, styled);
  if (message.length > longestPainted && !pretty) return [{ text: message }];
  return recordOf(message) ? paintJSON(message, pretty) : paintProse(message);
}

/** marked splits tokens so that each place where `search` occurs is of the kind "found". */
export function marked(tokens: Token[], search: string): Token[] {
  if (!search) return tokens;
  const whole = tokens.map((token) => token.text).join("");
  const found = new Uint8Array(whole.length);
  const pattern = new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  for (const { 0: text, index } of whole.matchAll(pattern)) found.fill(1, index, index + text.length);
  const parts: Token[] = [];
  let start = 0;
  for (const token of tokens) {
    const end = start + token.text.length;
    for (let at = start + 1; at <= end; at++) {
      if (at < end && found[at] === found[start]) continue;
      const kind = found[start] ? "found" : token.kind === "url" ? undefined : token.kind;
      parts.push({ text: whole.slice(start, at), kind, look: token.look });
      start = at;
    }
  }
  return parts;
}
