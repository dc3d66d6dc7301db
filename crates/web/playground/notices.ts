// Messages under the picture. Each topic has one at a time.

import { byId, make, messageOf } from "./dom.js";

export type Topic = "warnings" | "speed" | "error" | "files" | "device";

const list = byId("notices", HTMLElement);
const shown = new Map<Topic, HTMLElement>();

export function dismiss(topic: Topic): void {
  shown.get(topic)?.remove();
}

export function notify(topic: Topic, text: string, action?: { label: string; run: () => void }): void {
  dismiss(topic);
  const notice = make("div", {}, make("span", {}, text));
  if (action) {
    notice.append(make("button", { className: "primary", onclick: action.run }, action.label));
  }
  notice.append(make("button", { ariaLabel: "Dismiss", onclick: () => dismiss(topic) }, "×"));
  shown.set(topic, notice);
  list.append(notice);
}

export function reportError(thrown: unknown): void {
  notify("error", messageOf(thrown));
}
