// Live values that are replaced for a while, and then put back.

import type { Value, World } from "throng";

export class Overrides {
  readonly #world: World;
  /** The value or the curve that each replaced path had. */
  #before: Record<string, Value> = {};

  constructor(world: World) {
    this.#world = world;
  }

  async set(changes: Record<string, Value>): Promise<void> {
    const isNew = (path: string) => path in changes && !(path in this.#before);
    if (Object.keys(changes).some(isNew)) {
      for (const { path, value, curve } of await this.#world.parameters()) {
        if (isNew(path)) {
          this.#before[path] = curve ?? value;
        }
      }
    }
    await this.#world.apply({ set: changes });
  }

  async putBack(): Promise<void> {
    const before = this.#before;
    this.#before = {};
    if (Object.keys(before).length > 0) {
      await this.#world.apply({ set: before });
    }
  }
}
