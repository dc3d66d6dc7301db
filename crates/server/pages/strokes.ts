// Sends what the pointer does as strokes. They change this page's world only when they come back in a turn.

import type { Point, World } from "throng";

import type { ClientMessage } from "./messages.js";
import { chosenTool } from "./panels.js";

/** The time between strokes while the pointer is down, which keeps within the server's limit. */
const STROKE_MILLISECONDS = 50;
const MAIN_BUTTON = 0;

/** A pointer that is down. */
interface Press {
  latest: PointerEvent;
  hasEnded: boolean;
}

export function sendStrokes(surface: HTMLElement, world: World, send: (message: ClientMessage) => void): void {
  let press: Press | undefined;
  let id = 0;

  const follow = async (current: Press) => {
    let from: Point | undefined;
    for (let isLast = false; !isLast;) {
      // Where the pointer was lifted gets a stroke too.
      isLast = current.hasEnded;
      // A stroke has no depth.
      const [x, y] = await world.pointAt(current.latest);
      const to: Point = [x, y];
      const tool = chosenTool();
      if (tool) {
        send({ type: "stroke", id: id++, tool, from: from ?? to, to });
      }
      from = to;
      await new Promise((resolve) => setTimeout(resolve, STROKE_MILLISECONDS));
    }
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.isPrimary && event.button === MAIN_BUTTON) {
      surface.setPointerCapture(event.pointerId);
      press = { latest: event, hasEnded: false };
      follow(press).catch(reportError);
    }
  });
  surface.addEventListener("pointermove", (event) => {
    if (press && !press.hasEnded && event.isPrimary) {
      press.latest = event;
    }
  });
  surface.addEventListener("lostpointercapture", () => {
    if (press) {
      press.hasEnded = true;
    }
  });
}
