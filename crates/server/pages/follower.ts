// Keeps this page's own world in step with the server's turns.

import type { World } from "throng";

import type { Turn } from "./messages.js";

/** The turns that are kept in hand, so that one which comes late does not stop the picture. */
const TURNS_IN_HAND = 2;
/** The share of any ticks beyond those that one frame catches up on. */
const CATCH_UP_SHARE = 0.25;
/** The most of the world's time that one frame steps. */
const MOST_SECONDS_A_FRAME = 0.25;
/** A page that is so far behind starts again from a checkpoint. */
const MOST_SECONDS_BEHIND = 10;

/** A world records its commands, and a checkpoint from the server has none. So one is taken after so many. */
const MOST_COMMANDS = 200_000;

/** Why a page needs a checkpoint. */
export type Need = "new" | "behind" | "strayed";

export interface Listener {
  onNeed(need: Need): void;
  /** The world has gone to a checkpoint. */
  onStart(): Promise<void>;
  /** The world has been found to have the server's digest. */
  onAgreement(tick: number, digest: string, secondsBehind: number): void;
}

/** The turns that follow one checkpoint. */
interface Run {
  /** Set until the world has gone to it. */
  checkpoint?: Uint8Array;
  /** Those that have not been stepped to their end. */
  turns: Turn[];
  /** The tick that the last of those ends at. */
  endTick: number;
  /** How long the checkpoint took to arrive and to be restored, which the page may be behind by as well. */
  startSeconds: number;
  commands: number;
}

export class Follower {
  readonly #world: World;
  readonly #listener: Listener;
  #run?: Run;
  /** Set from when a checkpoint is found to be needed until it is asked for. */
  #need?: Need;
  /** The part of a tick that is carried over from frame to frame. */
  #owed = 0;
  /** When the last checkpoint was asked for, in milliseconds. */
  #askTime = 0;

  constructor(world: World, listener: Listener) {
    this.#world = world;
    this.#listener = listener;
  }

  /** Forgets the turns in hand, and has a checkpoint asked for in the next frame. So a hidden page asks for none. */
  startAgain(need: Need): void {
    this.#run = undefined;
    this.#need = need;
  }

  /** Whether the page is following turns, and not waiting for a checkpoint. */
  get isFollowing(): boolean {
    return this.#run !== undefined;
  }

  takeCheckpoint(checkpoint: Uint8Array): void {
    this.#run = { checkpoint, turns: [], endTick: 0, startSeconds: this.#secondsSinceAsking(), commands: 0 };
  }

  takeTurn(turn: Turn): void {
    const run = this.#run;
    if (run) {
      run.turns.push(turn);
      run.endTick = turn.tick + turn.ticks;
      run.commands += turn.commands?.length ?? 0;
      if (run.turns.length * turn.ticks > (MOST_SECONDS_BEHIND + run.startSeconds) * this.#world.facts.tickRate) {
        this.startAgain("behind");
      } else if (run.commands > MOST_COMMANDS) {
        this.startAgain("new");
      }
    }
  }

  /** Follows the turns for as long as the page is open. It ends only with an error. */
  async follow(): Promise<never> {
    let last = performance.now();
    let nextFrame = new Promise(requestAnimationFrame);
    for (;;) {
      await nextFrame;
      // Asking now lets a step that takes longer than a frame be followed at once.
      nextFrame = new Promise(requestAnimationFrame);
      const now = performance.now();
      await this.#advance((now - last) / 1000);
      last = now;
    }
  }

  #secondsSinceAsking(): number {
    return (performance.now() - this.#askTime) / 1000;
  }

  async #advance(seconds: number): Promise<void> {
    const run = this.#run;
    if (this.#need) {
      this.#listener.onNeed(this.#need);
      this.#need = undefined;
      this.#askTime = performance.now();
    } else if (run?.checkpoint) {
      await this.#world.restore(run.checkpoint);
      run.checkpoint = undefined;
      await this.#listener.onStart();
      run.startSeconds = this.#secondsSinceAsking();
    } else if (run?.turns[0]) {
      await this.#stepTo(run, this.#world.tick + this.#ticksDue(run, run.turns[0].ticks, seconds));
    }
  }

  /** Returns how many ticks to step in a frame of so many `seconds`. */
  #ticksDue(run: Run, ticksPerTurn: number, seconds: number): number {
    const { tickRate } = this.#world.facts;
    const inHand = run.endTick - this.#world.tick;
    const excess = Math.max(inHand - TURNS_IN_HAND * ticksPerTurn, 0);
    this.#owed += seconds * tickRate + CATCH_UP_SHARE * excess;
    const ticks = Math.min(Math.floor(this.#owed), inHand, Math.ceil(MOST_SECONDS_A_FRAME * tickRate));
    this.#owed %= 1;
    return ticks;
  }

  /** Steps to `goal`, and stops on the way only for commands and digests, since each stop draws a frame. */
  async #stepTo(run: Run, goal: number): Promise<void> {
    const world = this.#world;
    for (let turn = run.turns[0]; turn && turn.tick < goal && run === this.#run; turn = run.turns[0]) {
      if (turn.commands) {
        await this.#stepStraightTo(turn.tick);
        await Promise.all(turn.commands.map((commands) => world.apply(commands)));
        turn.commands = undefined;
      }
      const end = turn.tick + turn.ticks;
      if (end > goal) {
        break;
      }
      run.turns.shift();
      if (turn.digest !== undefined) {
        await this.#stepStraightTo(end);
        this.#compare(run, await world.digest(), turn.digest);
      }
    }
    if (run === this.#run) {
      await this.#stepStraightTo(goal);
    }
  }

  async #stepStraightTo(tick: number): Promise<void> {
    if (tick > this.#world.tick) {
      await this.#world.step(tick - this.#world.tick);
    }
  }

  #compare(run: Run, own: string, servers: string): void {
    if (own === servers) {
      const { tick, facts } = this.#world;
      this.#listener.onAgreement(tick, own, (run.endTick - tick) / facts.tickRate);
    } else if (run === this.#run) {
      this.startAgain("strayed");
    }
  }
}
