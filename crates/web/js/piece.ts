// The script of a page that `throng pack` writes. All that it needs is in the page's JSON.

import type { Build } from "./bindings.js";
import { addresses } from "./downloads.js";
import { SceneElement } from "./element.js";
import type { WorldOptions } from "./start.js";
import { World } from "./world.js";

/** What a packed page holds. Each file is gzipped, and then in base64. */
export interface Piece {
  name: string;
  scene: string;
  files: [name: string, contents: string][];
  parts: [part: Build | "worker", contents: string][];
}

async function unpacked(contents: string): Promise<Blob> {
  const gzipped = await (await fetch(`data:;base64,${contents}`)).blob();
  return new Response(gzipped.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

const piece = JSON.parse(document.getElementById("piece")?.textContent ?? "") as Piece;

class PieceElement extends SceneElement {
  protected override async build(options: WorldOptions): Promise<World> {
    for (const [part, contents] of piece.parts) {
      const address = new URL(URL.createObjectURL(await unpacked(contents)));
      addresses[part] = () => address;
    }
    const files = await Promise.all(piece.files.map(async ([name, file]) => [name, await unpacked(file)] as const));
    return World.create(await unpacked(piece.scene), {
      ...options,
      name: piece.name,
      files: Object.fromEntries(files),
    });
  }
}

customElements.define("throng-scene", PieceElement);
const element = document.createElement("throng-scene");
const query = new URLSearchParams(location.search);
for (const name of ["seed", "device", "fit", "paused"]) {
  const value = query.get(name);
  if (value !== null) {
    element.setAttribute(name, value);
  }
}
document.body.append(element);
