// The text and the tools on the page of a world in lockstep.

import type { Tool } from "./messages.js";

const NOTICE_MILLISECONDS = 4000;

let noticeTimer: ReturnType<typeof setTimeout> | undefined;

/** Returns the element of lockstep.html that has this id. */
export function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

/** Shows the state of the connection, or with no text nothing. */
export function showStatus(text: string): void {
  element("status").textContent = text.trim();
}

/** Shows a sentence for a few seconds. */
export function showNotice(text: string): void {
  element("notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (element("notice").textContent = ""), NOTICE_MILLISECONDS);
}

export function showAgreement(tick: number, digest: string, secondsBehind: number): void {
  element("lag").textContent = secondsBehind < 1 ? "" : ` · ${Math.round(secondsBehind)} s behind the server`;
  element("tick").textContent = String(tick);
  element("digest").textContent = digest;
  element("agreement").hidden = false;
}

/** Offers these tools. The one that was chosen stays so, if it is among them. */
export function showTools(tools: Tool[]): void {
  const chosen = tools.find((tool) => tool === chosenTool()) ?? tools[0];
  const labels = tools.map((tool) => {
    const input = document.createElement("input");
    Object.assign(input, { type: "radio", name: "tool", value: tool, checked: tool === chosen });
    const label = document.createElement("label");
    label.append(input, tool);
    return label;
  });
  element("tools").replaceChildren(...labels);
  element("tools").hidden = tools.length === 0;
}

export function chosenTool(): Tool | undefined {
  return element("tools").querySelector<HTMLInputElement>(":checked")?.value as Tool | undefined;
}
