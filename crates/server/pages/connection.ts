// A WebSocket to a world in lockstep, which connects again by itself, sends receipts, and joins a checkpoint's pieces.

import { CHECKPOINT_PIECE, type ClientMessage, type ServerMessage, VERSION, WRONG_VERSION } from "./messages.js";

const FIRST_WAIT_MILLISECONDS = 500;
const LONGEST_WAIT_MILLISECONDS = 8000;
/** A connection that has been silent for so long is taken to be dead. */
const SILENCE_MILLISECONDS = 30_000;
const RECEIPT_SECONDS = 2;

export interface Listener {
  onMessage(message: ServerMessage): void;
  onCheckpoint(bytes: Uint8Array): void;
  /** `reason` is the server's sentence, or empty. */
  onClose(reason: string, willTryAgain: boolean): void;
}

export class Connection {
  readonly #listener: Listener;
  #socket?: WebSocket;
  #silence?: ReturnType<typeof setTimeout>;
  /** The attempts since one last worked. */
  #failures = 0;
  #turns = 0;
  #turnsPerReceipt = 1;
  /** The checkpoint that is arriving, and how much of it has. */
  #checkpoint = { bytes: new Uint8Array(), filled: 0 };

  constructor(listener: Listener) {
    this.#listener = listener;
    this.#open();
  }

  /** Sends a message, if there is a connection. */
  send(message: ClientMessage): void {
    if (this.#socket?.readyState === WebSocket.OPEN) {
      this.#socket.send(JSON.stringify(message));
    }
  }

  #open(): void {
    const address = new URL(`socket?protocol=${VERSION}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      this.#expectMore();
      if (typeof data === "string") {
        this.#takeText(JSON.parse(data) as ServerMessage);
      } else {
        this.#takePiece(new Uint8Array(data));
      }
    };
    this.#socket.onclose = ({ reason, code }) => this.#end(reason, code !== WRONG_VERSION);
    this.#expectMore();
  }

  #expectMore(): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#end("", true), SILENCE_MILLISECONDS);
  }

  #end(reason: string, willTryAgain: boolean): void {
    clearTimeout(this.#silence);
    if (this.#socket) {
      this.#socket.onmessage = null;
      this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#listener.onClose(reason, willTryAgain);
    if (willTryAgain) {
      const wait = Math.min(FIRST_WAIT_MILLISECONDS * 2 ** this.#failures++, LONGEST_WAIT_MILLISECONDS);
      // The random share keeps everybody from coming back at once after a restart.
      setTimeout(() => this.#open(), wait * (0.5 + Math.random()));
    }
  }

  #takeText(message: ServerMessage): void {
    if (message.type === "lockstep") {
      this.#turns = 0;
      this.#turnsPerReceipt = RECEIPT_SECONDS * message.turn_rate;
    } else if (message.type === "checkpoint") {
      this.#checkpoint = { bytes: new Uint8Array(message.bytes), filled: 0 };
    } else if (message.type === "turn" && ++this.#turns % this.#turnsPerReceipt === 0) {
      this.#failures = 0;
      this.send({ type: "receipt", updates: this.#turns });
    }
    this.#listener.onMessage(message);
  }

  #takePiece(message: Uint8Array): void {
    if (message[0] !== CHECKPOINT_PIECE) {
      return;
    }
    const checkpoint = this.#checkpoint;
    checkpoint.bytes.set(message.subarray(1), checkpoint.filled);
    checkpoint.filled += message.length - 1;
    if (checkpoint.filled === checkpoint.bytes.length) {
      this.#checkpoint = { bytes: new Uint8Array(), filled: 0 };
      this.#listener.onCheckpoint(checkpoint.bytes);
    }
  }
}
