import { pairsOf, valueAt, type Written } from "./model";

/** A Codec goes between a value of the file and the text of a control. What it cannot read it passes on, for the validator to explain. */
export interface Codec {
  show(value: Written | undefined): string;
  /** Undefined takes the key out of the file. */
  parse(text: string): unknown;
  /** Each line of its text is an item. */
  isList?: boolean;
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

/** 0640 stays text, since as a number it would lose its zero. */
export const number: Codec = {
  show: plain,
  parse: (typed) => (/^\s*(?:0|[1-9]\d{0,8})\s*$/.test(typed) ? Number(typed) : text.parse(typed)),
};

export const port: Codec = {
  show: (value) => (valueAt(value, ["prefer"]) ? `prefer ${plain(valueAt(value, ["prefer"]))}` : plain(value)),
  parse(typed) {
    const preferred = /^\s*\{?\s*prefer:?\s*(\d+)\s*\}?\s*$/.exec(typed);
    return preferred ? { prefer: Number(preferred[1]) } : number.parse(typed);
  },
};

/** "80", "80 prefer 8080" or "80 host 8080". Any other key of the map is shown in the same way. */
export const containerPort: Codec = {
  show: (value) =>
    pairsOf(value)
      .map(({ key, value }) => (key === "container" ? plain(value) : `${key} ${plain(value)}`))
      .sort()
      .join(" "),
  parse(typed) {
    const [inside, ...words] = typed.trim().split(/\s+/);
    const others = words.flatMap((word, i) => (i % 2 ? [] : [[word, number.parse(words[i + 1] ?? "")]]));
    return inside ? { container: number.parse(inside), ...Object.fromEntries(others) } : undefined;
  },
};

export const mounts: Codec = {
  show: (value) => list.show(value),
  parse: (typed) => (linesOf(typed).length > 1 ? linesOf(typed) : text.parse(typed)),
};

/** True, or a name. */
export const hostname: Codec = { show: plain, parse: (typed) => typed.trim() === "true" || text.parse(typed) };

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
    isList: true,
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
