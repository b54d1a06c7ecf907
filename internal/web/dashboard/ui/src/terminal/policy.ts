// xterm styles itself with <style> elements and style attributes, which the content security
// policy forbids. Here it gets elements that pass the same rules on through the CSSOM.
import type { Terminal } from "@xterm/xterm";

const create = document.createElement.bind(document);

function standInForStyle(sheets: CSSStyleSheet[]): HTMLElement {
  const sheet = new CSSStyleSheet();
  sheets.push(sheet);
  return Object.defineProperty(create("template"), "textContent", { set: (rules: string) => sheet.replaceSync(rules) });
}

// This is how it colours a cell in 24 bits.
HTMLSpanElement.prototype.setAttribute = function (name, value) {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};

/** Opens the terminal, and returns how to remove its rules. */
export function openUnderPolicy(terminal: Terminal, host: HTMLElement): () => void {
  const sheets: CSSStyleSheet[] = [];
  // Every <style> is made during open. The documentOverride option does not reach them all.
  Object.assign(document, { createElement: (tag: string) => (tag === "style" ? standInForStyle(sheets) : create(tag)) });
  try {
    terminal.open(host);
  } finally {
    Reflect.deleteProperty(document, "createElement");
  }
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, ...sheets];
  return () => {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => !sheets.includes(sheet));
  };
}
