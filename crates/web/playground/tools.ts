// What each tool does to a world.

import type { Commands, Point, Value, World, WorldPoint } from "throng";

import type { Camera } from "./camera.js";
import type { Overrides } from "./overrides.js";

/** One move of a tool that is down. Places and the radius are in the world's points. */
export interface Stroke {
  world: World;
  camera: Camera;
  /** What is set here is put back when the tool is lifted. */
  held: Overrides;
  /** The name of the chosen table of the kind that the tool needs. */
  subject: string;
  /** Where the tool went down. */
  start: WorldPoint;
  /** Where it was last. */
  from: WorldPoint;
  to: WorldPoint;
  /** The way from the one to the other, in CSS pixels. */
  moved: Point;
  radius: number;
}

export interface Tool {
  label: string;
  help: string;
  /** The kind of table that a scene must have. */
  needs?: "flock" | "terrain" | "route" | "tank" | "ants" | "depot";
  /** Whether it acts on one table of that kind, which can be chosen. */
  hasSubject?: true;
  hasRadius?: true;
  /** Whether it acts only where it goes down. */
  isPressOnly?: true;
  use(stroke: Stroke): Promise<void>;
}

/** The weight of `seek` or `flee` while a tool holds it. */
const HOLD_WEIGHT = 6;
/** Agents that are added at a press, and at each move. */
const SPAWN_COUNT = 50;
const FOOD_PER_CELL = 254;

function applying(commands: (stroke: Stroke) => Commands): Tool["use"] {
  return (stroke) => stroke.world.apply(commands(stroke));
}

function holding(behaviour: string): Tool["use"] {
  return ({ world, held, to }) => {
    const changes: Record<string, Value> = {};
    for (const flock of world.facts.flocks) {
      changes[`flock.${flock}.target`] = to;
      changes[`flock.${flock}.${behaviour}`] = HOLD_WEIGHT;
    }
    return held.set(changes);
  };
}

function sweptLine({ from, to, radius }: Stroke): number[] {
  return [...from, ...to, 2 * radius];
}

function brush(label: string, help: string, material: string): Tool {
  const use = applying((stroke) => ({ paint: { material, line: sweptLine(stroke) } }));
  return { label, help, needs: "terrain", hasRadius: true, use };
}

function insideWorld({ world, to: [x, y] }: Stroke): Point {
  const [width, height] = world.facts.size;
  return [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
}

async function pan({ world, camera, start, to, moved }: Stroke): Promise<void> {
  if (world.facts.depth !== undefined) {
    return to === start ? undefined : camera.orbit(moved);
  }
  const [x, y] = (await world.get("camera.position")) as Point;
  if (to !== start) {
    await camera.lookAt([x + start[0] - to[0], y + start[1] - to[1]]);
  }
}

/** A scene starts with the first tool that it can use. */
export const TOOLS: Tool[] = [
  { label: "Attract", help: "Hold to draw every flock in.", needs: "flock", use: holding("seek") },
  { label: "Repel", help: "Hold to drive every flock away.", needs: "flock", use: holding("flee") },
  { label: "Pan", help: "Drag the view, or in 3D orbit. With any tool, the wheel zooms.", use: pan },
  brush("Sand", "Paint sand.", "sand"),
  brush("Water", "Paint water.", "water"),
  brush("Wall", "Paint walls.", "wall"),
  brush("Erase", "Erase terrain.", "empty"),
  {
    label: "Spawn",
    help: "Add agents, as far as the flock's capacity allows.",
    needs: "flock",
    hasSubject: true,
    hasRadius: true,
    use: applying(({ subject, to, radius }) => ({
      spawn: { flock: subject, count: SPAWN_COUNT, [to.length === 3 ? "ball" : "disc"]: [...to, radius] },
    })),
  },
  {
    label: "Remove",
    help: "Remove the agents in a square, or in 3D a cube.",
    needs: "flock",
    hasSubject: true,
    hasRadius: true,
    use: applying(({ subject, to, radius }) => {
      const cornerAndSize = [...to.map((at) => at - radius), ...to.map(() => 2 * radius)];
      return { remove: { flock: subject, [to.length === 3 ? "box" : "rect"]: cornerAndSize } };
    }),
  },
  {
    label: "Goal",
    help: "Move the route's goal.",
    needs: "route",
    hasSubject: true,
    use: applying((stroke) => ({ set: { [`route.${stroke.subject}.goal`]: insideWorld(stroke) } })),
  },
  {
    label: "Tank",
    help: "Send a tank somewhere.",
    needs: "tank",
    hasSubject: true,
    isPressOnly: true,
    use: applying((stroke) => ({ set: { [`tank.${stroke.subject}`]: { goal: insideWorld(stroke), drive: "auto" } } })),
  },
  {
    label: "Food",
    help: "Paint food.",
    needs: "ants",
    hasSubject: true,
    hasRadius: true,
    use: applying((stroke) => ({ feed: { ants: stroke.subject, line: sweptLine(stroke), amount: FOOD_PER_CELL } })),
  },
  {
    label: "Nest",
    help: "Found a nest, as far as the colony's capacity allows.",
    needs: "ants",
    hasSubject: true,
    isPressOnly: true,
    use: applying(({ subject, to }) => ({ found: { ants: subject, at: to } })),
  },
  {
    label: "Abandon",
    help: "Abandon the nearest nest.",
    needs: "ants",
    hasSubject: true,
    isPressOnly: true,
    use: applying(({ subject, to }) => ({ abandon: { ants: subject, at: to } })),
  },
  {
    label: "Depot",
    help: "Place a depot where there is room.",
    needs: "depot",
    hasSubject: true,
    isPressOnly: true,
    use: applying(({ subject, to }) => ({ build: { depot: subject, at: to } })),
  },
  {
    label: "Turn",
    help: "Turn a depot.",
    needs: "depot",
    isPressOnly: true,
    use: applying(({ to }) => ({ turn: to })),
  },
  {
    label: "Demolish",
    help: "Remove a depot.",
    needs: "depot",
    isPressOnly: true,
    use: applying(({ to }) => ({ demolish: to })),
  },
];
