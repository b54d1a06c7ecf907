import type { Token } from "./paint";

export type Look = Record<string, string>;

// The first 16 follow the page's theme, so that they can be read in light and in dark.
const basic = ["muted", "bad", "good", "warn", "blue", "violet", "teal", "text"];

const attributes: Record<number, Look> = {
  1: { fontWeight: "700" },
  2: { opacity: "0.7" },
  3: { fontStyle: "italic" },
  4: { textDecoration: "underline" },
  9: { textDecoration: "line-through" },
};

/** indexed returns a colour of xterm's 256: 16 basic ones, a cube of 6 by 6 by 6, and 24 greys. */
function indexed(n: number): string {
  if (n < 16) return `var(--${basic[n % 8]})`;
  if (n >= 232) return rgb(Array(3).fill(8 + (n - 232) * 10));
  const steps = [36, 6, 1].map((place) => Math.floor((n - 16) / place) % 6);
  return rgb(steps.map((step) => (step ? 55 + step * 40 : 0)));
}

const rgb = (parts: number[]) => `rgb(${parts.join(" ")})`;

function lookOf(parameters: number[]): Look {
  const look: Look = {};
  let foreground: string | undefined;
  let background: string | undefined;
  let reversed = false;
  for (let n = parameters.shift(); n !== undefined; n = parameters.shift()) {
    if (n < 30) {
      reversed ||= n === 7;
      Object.assign(look, attributes[n]);
      continue;
    }
    let colour = indexed(n % 10);
    if (n === 38 || n === 48) colour = parameters.shift() === 5 ? indexed(parameters.shift() ?? 0) : rgb(parameters.splice(0, 3));
    if (n < 40 || (n >= 90 && n < 100)) foreground = colour;
    else background = colour;
  }
  if (reversed) [foreground, background] = [background, foreground ?? "var(--text)"];
  // A background is a wash, and an exact colour is drawn towards the text's, since the program cannot know the theme.
  if (background) look.background = `color-mix(in srgb, ${background} 25%, transparent)`;
  if (foreground) look.color = foreground.startsWith("var") ? foreground : `color-mix(in srgb, ${foreground} 65%, var(--text))`;
  return look;
}

/** coloured splits a styled line, in which each escape sequence gives the whole look of the text after it. */
export function coloured(styled: string): Token[] {
  const [plain = "", ...stretches] = styled.split("\x1b[");
  const tokens: Token[] = [{ text: plain }];
  for (const stretch of stretches) {
    const end = stretch.indexOf("m");
    const look = end > 0 ? lookOf(stretch.slice(0, end).split(";").map(Number)) : undefined;
    tokens.push({ text: stretch.slice(end + 1), look });
  }
  return tokens;
}
