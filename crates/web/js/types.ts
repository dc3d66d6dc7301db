// The values that the package takes and gives.

/** Anything that a scene file can hold. A whole number beyond 2^53, such as a seed, is a `bigint`. */
export type Value = boolean | number | bigint | string | readonly Value[] | { readonly [key: string]: Value };

/** An x and a y. In the world they are in points, and y grows downward. */
export type Point = [x: number, y: number];

/** A point of a world. In a 3D one it has a z, which grows away from the viewer. */
export type WorldPoint = Point | [x: number, y: number, z: number];

/** The contents of a file. A string is its text, and not its address. */
export type Contents = string | ArrayBuffer | Uint8Array | Blob;

/** `"auto"` is a hardware GPU if the browser offers one, and otherwise the CPU. */
export type DeviceChoice = "auto" | "gpu" | "cpu";

/** How the world is fitted to a frame of another shape. */
export type Fit = "contain" | "cover" | "stretch";

/** Commands, written as the keys of a scene's `[[event]]` are: `{ paint: { material: "sand", disc: [9, 9, 5] } }`. */
export type Commands = Readonly<Record<string, Value>>;

/** What stays the same while a world runs. Only the device may change, after it has been lost. */
export interface WorldFacts {
  device: "gpu" | "cpu";
  /** Whether the device is a real GPU, and not the CPU or a software adapter. */
  isHardware: boolean;
  /** The width and height, in points. */
  size: Point;
  /** The depth of a 3D world, in points. */
  depth?: number;
  /** The proportions that suit its picture: its size, or in 3D 16 by 9. */
  shape: Point;
  /** Ticks in a second. */
  tickRate: number;
  /** The ticks after which the scene repeats, if it has a `world.loop`. */
  loopTicks?: number;
  /** Whether any parameter is set to `"pointer"`. */
  followsPointer: boolean;
  /** The names of the flocks. */
  flocks: string[];
  /** Sentences on what is ignored, dropped or guessed in the scene and its files. */
  warnings: string[];
}

/** One key of the scene, with its declaration. */
export interface Parameter {
  /** Such as `flock.birds.cohesion`. */
  path: string;
  value: Value;
  /** The curve that it follows, if any. */
  curve?: Value;
  help: string;
  /** Empty if it has none. */
  unit: string;
  /** Whether it can be set while the world runs. */
  isLive: boolean;
  /** Whether it takes only whole numbers. */
  isWhole: boolean;
  /** The limits of its numbers. */
  range?: [least: number, most: number];
  /** The words that it takes, if it is a choice among a few. */
  choices: string[];
}

export interface Agent {
  id: number;
  position: WorldPoint;
  /** In points a second. */
  velocity: WorldPoint;
}

/** A value for each cell, row by row. */
export interface Grid<Cells> {
  columns: number;
  rows: number;
  cells: Cells;
}

/** A scene's sound from time 0, in mono. */
export interface Sound {
  samples: Int16Array;
  /** In hertz. */
  rate: number;
}
