// The page of a world in lockstep. It runs the scene itself, with the npm package.

import { type DeviceChoice, World } from "throng";

import { Connection } from "./connection.js";
import { Follower, type Need } from "./follower.js";
import type { ClientMessage, Facts, ServerMessage } from "./messages.js";
import { element, showAgreement, showNotice, showStatus, showTools } from "./panels.js";
import { sendStrokes } from "./strokes.js";

const NOTICES: Partial<Record<Need, string>> = {
  behind: "This page fell behind the world, and is skipping ahead.",
  strayed: "This page strayed from the world, and is being mended.",
};
const REFUSED = "The server has not let this page in. It may need `--origin`; its log will say.";

/** The scene that the page's world is built from. */
let scene: string | undefined;
/** Set once that world is built. */
let follower: Follower | undefined;
let hasFailed = false;

const connection = new Connection({
  onMessage: takeMessage,
  onCheckpoint: (bytes) => follower?.takeCheckpoint(bytes),
  onClose(reason, willTryAgain) {
    // A browser does not say why a socket was refused.
    const why = reason || (scene === undefined ? REFUSED : "");
    showProgress(willTryAgain ? `${why} Connecting again…` : why);
  },
});

/** Shows a status, unless an error is showing. */
function showProgress(text: string): void {
  if (!hasFailed) {
    showStatus(text);
  }
}

function takeMessage(message: ServerMessage): void {
  if (message.type === "turn") {
    follower?.takeTurn(message);
  } else if (message.type === "refused") {
    showNotice(message.reason);
  } else if (message.type === "lockstep" && message.scene === (scene ?? message.scene)) {
    greet(message);
  } else if (message.type === "lockstep" || message.type === "colony") {
    // The server has been started again with another world.
    location.reload();
  }
}

function greet(facts: Facts): void {
  showTools(facts.tools);
  showProgress("Loading the world…");
  if (scene === undefined) {
    scene = facts.scene;
    run(facts).catch((error: unknown) => {
      showStatus(`This browser cannot run the world: ${error instanceof Error ? error.message : String(error)}`);
      hasFailed = true;
    });
  }
  follower?.startAgain("new");
}

async function fetchFile(name: string, index: number): Promise<[string, Blob]> {
  const response = await fetch(`files/${index}`);
  if (!response.ok) {
    throw new Error(`cannot read ${name}: the server answered ${response.status}`);
  }
  return [name, await response.blob()];
}

/** Sends a stroke, except while a checkpoint is on its way. The server reads none then, and they would pile up. */
function sendIfFollowing(stroke: ClientMessage): void {
  if (follower?.isFollowing) {
    connection.send(stroke);
  }
}

/** Builds the world, and follows the server with it. */
async function run(facts: Facts): Promise<never> {
  const files = Object.fromEntries(await Promise.all(facts.files.map(fetchFile)));
  const device = (new URLSearchParams(location.search).get("device") ?? "auto") as DeviceChoice;
  const world = await World.create(facts.scene, { files, device });
  let isShown = false;
  follower = new Follower(world, {
    onNeed(need) {
      connection.send({ type: "sync" });
      showNotice(NOTICES[need] ?? "");
    },
    async onStart() {
      // Showing the world before its first checkpoint would run the scene's preroll for nothing.
      if (!isShown) {
        isShown = true;
        await world.showOn(element("picture") as HTMLCanvasElement);
        sendStrokes(element("surface"), world, sendIfFollowing);
      }
      showProgress("");
    },
    onAgreement: showAgreement,
  });
  follower.startAgain("new");
  return follower.follow();
}
