// A control for each key of the scene, made from its declaration.

import type { Parameter, Value } from "throng";

import { byId, make } from "./dom.js";
import { pathsIn, tomlOf, valueOf } from "./scene-text.js";

/** `isSettled` is false while a slider is still being dragged. */
export type Setter = (parameter: Parameter, value: Value, isSettled: boolean) => void;
type Send = (value: Value, isSettled: boolean) => void;

/** A range of at most this width fits on a slider whole. */
const WIDEST_WHOLE_RANGE = 360;
const SLIDER_STEPS = 200;
const MOST_ROWS = 300;

/** Returns where a slider starts and ends. Any value within the limits can still be typed beside it. */
function sliderRange({ range, help }: Parameter, value: number): [number, number] {
  const [least, most] = range ?? [-Infinity, Infinity];
  const usualReach = help.startsWith("Weight") ? 5 : 1;
  const reach = Math.max(3 * Math.abs(value), value === 0 || usualReach > 1 ? usualReach : 0);
  if (most - least <= Math.min(WIDEST_WHOLE_RANGE, 20 * reach)) {
    return [least, most];
  }
  return [Math.max(value < 0 ? -reach : 0, least), Math.min(reach, most)];
}

function numberInputs(parameter: Parameter, value: number, send: Send): HTMLElement[] {
  const [start, end] = sliderRange(parameter, value);
  const [least, most] = parameter.range?.map(String) ?? [];
  const fineStep = 10 ** Math.floor(Math.log10((end - start) / SLIDER_STEPS));
  const step = parameter.isWhole ? Math.max(fineStep, 1) : fineStep;
  // A slider's steps count from its start, so that must be a round number.
  const min = String(Number((Math.ceil(start / step) * step).toPrecision(12)));
  const slider = make("input", { type: "range", min, max: String(end), step: String(step) });
  const box = make("input", { type: "number", step: parameter.isWhole ? "1" : "any", required: true });
  Object.assign(box, { min: least ?? "", max: most ?? "", ariaLabel: `${parameter.path} as a number` });
  slider.value = String(value);
  box.value = String(Number(value.toPrecision(parameter.isWhole ? 16 : 5)));
  slider.oninput = slider.onchange = (event) => {
    box.value = slider.value;
    send(slider.valueAsNumber, event.type === "change");
  };
  box.onchange = () => {
    if (box.reportValidity()) {
      slider.value = box.value;
      send(box.valueAsNumber, true);
    }
  };
  return [slider, box];
}

/** Returns a box in which a point, a list or a table is typed as TOML. */
function tomlInput(value: Value, send: Send): HTMLElement {
  const box = make("input", { type: "text", value: tomlOf(value), spellcheck: false });
  box.oninput = () => box.setCustomValidity("");
  box.onchange = () => {
    try {
      send(valueOf(box.value), true);
    } catch {
      box.setCustomValidity(`Write it as in the scene, such as ${tomlOf(value)}`);
      box.reportValidity();
    }
  };
  return box;
}

function inputsFor(parameter: Parameter, send: Send): HTMLElement[] {
  const { value, choices, curve } = parameter;
  if (curve !== undefined) {
    return [make("output", { title: tomlOf(curve) }, "follows a curve")];
  }
  if (typeof value === "number") {
    return numberInputs(parameter, value, send);
  }
  if (typeof value === "boolean") {
    const box = make("input", { type: "checkbox", checked: value, onchange: () => send(box.checked, true) });
    return [box];
  }
  if (typeof value === "string" && choices.includes(value)) {
    const select = make(
      "select",
      { onchange: () => send(select.value, true) },
      ...choices.map((word) => new Option(word)),
    );
    select.value = value;
    return [select];
  }
  if (typeof value === "string" && !value.includes("\n")) {
    const input = make("input", { type: /^#[\da-f]{6}$/i.test(value) ? "color" : "text", value });
    input.onchange = () => send(input.value, true);
    return [input];
  }
  return [tomlInput(value, send)];
}

export class Controls {
  readonly #search = byId("search", HTMLInputElement);
  readonly #list = byId("parameters", HTMLElement);
  readonly #set: Setter;
  #parameters: Parameter[] = [];
  /** The paths that the scene's text gives. The others show only when they are searched for. */
  #given: string[] = [];

  constructor(set: Setter) {
    this.#set = set;
    this.#search.oninput = () => this.#render();
  }

  show(parameters: Parameter[], scene: string): void {
    this.#parameters = structuredClone(parameters);
    this.#given = pathsIn(scene);
    this.#render();
  }

  #wanted(): Parameter[] {
    const query = this.#search.value.trim().toLowerCase();
    if (query !== "") {
      return this.#parameters.filter(({ path, help }) => `${path} ${help}`.toLowerCase().includes(query));
    }
    const byPath = new Map(this.#parameters.map((parameter) => [parameter.path, parameter]));
    return this.#given.flatMap((path) => byPath.get(path) ?? []);
  }

  #render(): void {
    const focused = document.activeElement?.id ?? "";
    const wanted = this.#wanted();
    const rows: HTMLElement[] = [];
    let lastTable = "";
    for (const parameter of wanted.slice(0, MOST_ROWS)) {
      const table = parameter.path.split(".").slice(0, -1).join(".");
      if (table !== lastTable) {
        rows.push(make("h3", {}, `[${table}]`));
      }
      lastTable = table;
      rows.push(this.#row(parameter));
    }
    if (wanted.length === 0 || wanted.length > MOST_ROWS) {
      rows.push(make("p", {}, wanted.length === 0 ? "No key matches." : "Search to find the rest."));
    }
    this.#list.replaceChildren(...rows);
    document.getElementById(focused)?.focus({ preventScroll: true });
  }

  #row(parameter: Parameter): HTMLElement {
    const { path, help, unit, isLive } = parameter;
    const inputs = inputsFor(parameter, (value, isSettled) => {
      parameter.value = value;
      if (!this.#given.includes(path)) {
        this.#given.push(path);
      }
      this.#set(parameter, value, isSettled);
    });
    for (const [index, input] of inputs.entries()) {
      input.id = `${path}:${index}`;
    }
    const title = [help, unit && `In ${unit}.`, isLive ? "" : "A change starts the run again."].join(" ").trim();
    const label = make("label", { htmlFor: `${path}:0` }, path.split(".").at(-1) ?? "");
    return make("div", { className: "parameter", title }, label, ...inputs);
  }
}
