// Choosing a tool, what it acts on and its size.

import { byId, make } from "./dom.js";
import { type Run, type Stage, namesOf } from "./stage.js";
import { TOOLS, type Tool } from "./tools.js";

export class Toolbar {
  tool?: Tool;
  readonly #buttons = byId("tools", HTMLElement);
  readonly #subject = byId("subject", HTMLSelectElement);
  readonly #radius = byId("brush-radius", HTMLInputElement);

  constructor(stage: Stage) {
    stage.onStart((run) => {
      const usable = TOOLS.filter(({ needs }) => needs === undefined || namesOf(run, needs).length > 0);
      const button = (tool: Tool) =>
        make("button", { title: tool.help, onclick: () => this.#choose(tool, run) }, tool.label);
      this.#buttons.replaceChildren(...usable.map(button));
      this.#choose(usable.find((tool) => tool === this.tool) ?? usable[0], run);
    });
  }

  get subject(): string {
    return this.#subject.value;
  }

  /** In CSS pixels. */
  get radius(): number {
    return this.#radius.valueAsNumber;
  }

  #choose(tool: Tool | undefined, run: Run): void {
    this.tool = tool;
    for (const button of this.#buttons.children) {
      button.ariaPressed = String(button.textContent === tool?.label);
    }
    const names = tool?.hasSubject && tool.needs ? namesOf(run, tool.needs) : [];
    this.#subject.replaceChildren(...names.map((name) => new Option(name, name, false, name === this.subject)));
    this.#subject.hidden = names.length < 2;
    byId("brush", HTMLElement).hidden = !tool?.hasRadius;
  }
}
