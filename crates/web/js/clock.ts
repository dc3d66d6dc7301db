// Turns the times of a monitor's frames into a fixed number of ticks a second.

/** The most seconds that one frame catches up on. A device that is slower than that runs the world slowly. */
const MOST_SECONDS_A_FRAME = 1 / 15;

export class Clock {
  readonly #tickRate: number;
  /** The time of the last frame, in milliseconds. */
  #last?: number;
  /** The part of a tick that is carried over. Starting at a half keeps a monitor's jitter from dropping ticks. */
  #owed = 0.5;

  constructor(tickRate: number) {
    this.#tickRate = tickRate;
  }

  /** Returns how many ticks are due in the frame at `milliseconds`. */
  ticksDue(milliseconds: number): number {
    const seconds = Math.min((milliseconds - (this.#last ?? milliseconds)) / 1000, MOST_SECONDS_A_FRAME);
    this.#last = milliseconds;
    this.#owed += seconds * this.#tickRate;
    const ticks = Math.floor(this.#owed);
    this.#owed -= ticks;
    return ticks;
  }
}
