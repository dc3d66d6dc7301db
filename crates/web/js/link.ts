// A world's link to its engine. Calls run one at a time, in the order that they were made.

import { copyOf } from "./arguments.js";
import type { Call, Method, Reply } from "./calls.js";
import { startWorker } from "./downloads.js";
import type { Engine, Progress } from "./engine.js";
import { ThrongError, detailsOf } from "./error.js";

/** Where an engine runs. */
interface Host {
  send(call: Call): void;
  close(): void;
}

async function inWorker(receive: (reply: Reply) => void): Promise<Host> {
  const worker = await startWorker();
  worker.onmessage = (message: MessageEvent<Reply>) => receive(message.data);
  worker.onerror = (event) => {
    event.preventDefault();
    receive({ error: detailsOf(event.message || "its worker did not start") });
  };
  return { send: (call) => worker.postMessage(call), close: () => worker.terminate() };
}

async function onPage(receive: (reply: Reply) => void): Promise<Host> {
  const [{ Engine }, { answer }] = await Promise.all([import("./engine.js"), import("./calls.js")]);
  const engine = new Engine((panic) => receive({ error: detailsOf(panic) }));
  let last = Promise.resolve();
  return {
    send: (call) => void (last = answer(engine, call).then(receive)),
    close: () => void last.then(() => answer(engine, { method: "close", parameters: [] })),
  };
}

export class Link {
  onProgress?: (progress: Progress) => void;
  #host?: Host;
  /** Settles when the last call has. */
  #queue: Promise<unknown> = Promise.resolve();
  /** Takes the reply to the call that is running. */
  #receive?: (reply: Reply) => void;
  /** Why there can be no more calls. */
  #ended?: ThrongError;

  static async open(hasWorker: boolean): Promise<Link> {
    const link = new Link();
    link.#host = await (hasWorker ? inWorker : onPage)((reply) => {
      if ("error" in reply && reply.error.kind === "Internal") {
        link.close(new ThrongError(reply.error));
      } else {
        link.#receive?.(reply);
      }
    });
    return link;
  }

  async call<M extends Method>(
    method: M,
    ...parameters: Parameters<Engine[M]>
  ): Promise<Awaited<ReturnType<Engine[M]>>> {
    // The caller may change its arrays and objects before the call's turn comes.
    const call: Call = {
      method,
      parameters: method === "start" || method === "needs" ? parameters : copyOf(parameters),
    };
    const result = this.#queue.then(() => this.#send(call));
    this.#queue = result.catch(() => undefined);
    return result as Promise<Awaited<ReturnType<Engine[M]>>>;
  }

  /** Stops the engine. Calls that have not finished, and any later ones, fail with `reason`. */
  close(reason: ThrongError): void {
    if (!this.#ended) {
      this.#ended = reason;
      this.#host?.close();
      this.#receive?.({ error: reason });
    }
  }

  async #send(call: Call): Promise<unknown> {
    if (this.#ended) {
      throw this.#ended;
    }
    const reply = await new Promise<Reply>((resolve) => {
      this.#receive = resolve;
      this.#host?.send(call);
    });
    if (reply.progress) {
      this.onProgress?.(reply.progress);
    }
    if ("error" in reply) {
      throw new ThrongError(reply.error);
    }
    return reply.result;
  }
}
