import { valueAt, type Written } from "./model";

/** A Codec goes between a value of the file and the text of a control. What it cannot read it passes on, for the validator to explain. */
export interface Codec {
  show(value: Written | undefined): string;
  /** Undefined takes the key out of the file. */
  parse(text: string): unknown;
}

const plain = (value: Written | undefined): string => (typeof value === "string" ? value : "");

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export const text: Codec = { show: plain, parse: (typed) => typed.trim() || undefined };

/** Spaces count in a password or a pattern. */
export const exact: Codec = { show: plain, parse: (typed) => typed || undefined };

/** An empty variable is still set. */
export const variable: Codec = { show: plain, parse: (typed) => typed };

export const number: Codec = { show: plain, parse: (typed) => (/^\s*\d+\s*$/.test(typed) ? Number(typed) : text.parse(typed)) };

export const port: Codec = {
  show: (value) => (valueAt(value, ["prefer"]) ? `prefer ${plain(valueAt(value, ["prefer"]))}` : plain(value)),
  parse(typed) {
    const preferred = /^\s*\{?\s*prefer:?\s*(\d+)\s*\}?\s*$/.exec(typed);
    return preferred ? { prefer: Number(preferred[1]) } : number.parse(typed);
  },
};

export const command: Codec = {
  show: (value) => (Array.isArray(value) ? `[${value.map((word) => JSON.stringify(word)).join(", ")}]` : plain(value)),
  parse(typed) {
    try {
      const words: unknown = JSON.parse(typed);
      if (Array.isArray(words)) return words;
    } catch {
      // It is a shell string.
    }
    return text.parse(typed);
  },
};

export const flag = (byDefault: boolean): Codec => ({
  show: (value) => plain(value).toLowerCase() || String(byDefault),
  parse: (typed) => (typed === String(byDefault) ? undefined : !byDefault),
});

function listOf(item: Codec): Codec {
  return {
    show: (value) => [value ?? []].flat().map(item.show).join("\n"),
    parse: (typed) => (typed.trim() ? linesOf(typed).map(item.parse) : undefined),
  };
}

export const list = listOf(text);

export const optionalMark = " (optional)";

export const envFiles = listOf({
  show(value) {
    const optional = plain(valueAt(value, ["required"])).toLowerCase() === "false";
    return plain(valueAt(value, ["path"]) ?? value) + (optional ? optionalMark : "");
  },
  parse: (line) => (line.endsWith(optionalMark) ? { path: line.slice(0, -optionalMark.length), required: false } : line),
});
