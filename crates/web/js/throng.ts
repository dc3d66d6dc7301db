// The package's entry. Importing it defines `<throng-scene>`.

import { SceneElement } from "./element.js";

export { type ErrorKind, ThrongError } from "./error.js";
export type { WorldOptions } from "./start.js";
export type * from "./types.js";
export { World } from "./world.js";
export { SceneElement };

declare global {
  interface HTMLElementTagNameMap {
    "throng-scene": SceneElement;
  }
}

if ("customElements" in globalThis && !customElements.get("throng-scene")) {
  customElements.define("throng-scene", SceneElement);
}
export type { Picture } from "./pictures.js";
