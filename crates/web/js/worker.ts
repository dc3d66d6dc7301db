// The worker that runs one world's engine.

import { type Call, type Reply, answer } from "./calls.js";
import { Engine } from "./engine.js";
import { detailsOf } from "./error.js";

/** Returns what in a reply can be handed over without a copy. */
function transferables(reply: Reply): Transferable[] {
  const result = "result" in reply ? reply.result : undefined;
  if (result instanceof ImageBitmap) {
    return [result];
  }
  return ArrayBuffer.isView(result) ? [result.buffer as ArrayBuffer] : [];
}

function send(reply: Reply): void {
  self.postMessage(reply, { transfer: transferables(reply) });
}

const engine = new Engine((panic) => send({ error: detailsOf(panic) }));
self.onmessage = (message: MessageEvent<Call>) => void answer(engine, message.data).then(send);
