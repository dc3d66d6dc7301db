// Changing values in a scene's text, with its comments and layout kept.

import type { Value } from "throng";
import { type AST, getStaticTOMLValue, parseTOML, traverseNodes } from "toml-eslint-parser";

/** Text that replaces the characters `from` up to `to`. */
export interface Change {
  from: number;
  to: number;
  insert: string;
}

/** Where keys can be added: the top of the file, a `[table]`, or an inline table. */
type Holder = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

/** A scene's values and its holders, by dotted path. The top's path is empty. */
interface Outline {
  values: Map<string, AST.TOMLContentNode>;
  holders: Map<string, Holder>;
}

function parsed(text: string): AST.TOMLProgram {
  return parseTOML(text, { tomlVersion: "1.1" });
}

function outlineOf(text: string): Outline {
  const outline: Outline = { values: new Map(), holders: new Map() };
  const visit = (holder: Holder, prefix: (string | number)[]) => {
    outline.holders.set(prefix.join("."), holder);
    for (const entry of holder.body) {
      if (entry.type === "TOMLTable") {
        visit(entry, entry.resolvedKey);
        continue;
      }
      const path = [...prefix, ...entry.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value))];
      outline.values.set(path.join("."), entry.value);
      if (entry.value.type === "TOMLInlineTable") {
        visit(entry.value, path);
      }
    }
  };
  visit(parsed(text).body[0], []);
  return outline;
}

export function tomlOf(value: Value): string {
  if (typeof value !== "object") {
    return typeof value === "string" ? JSON.stringify(value) : String(value);
  }
  if (Array.isArray(value)) {
    return `[${value.map(tomlOf).join(", ")}]`;
  }
  const entries = Object.entries(value).map(([key, inner]) => `${key} = ${tomlOf(inner)}`);
  return `{ ${entries.join(", ")} }`;
}

/** Reads one value, as it would follow `=`. It throws if that is not TOML. */
export function valueOf(toml: string): Value {
  return (getStaticTOMLValue(parsed(`value = ${toml}`)) as { value: Value }).value;
}

/** Returns each string that the text has as a value, in order; or `undefined` while the text is not TOML. */
export function stringsIn(text: string): AST.TOMLStringValue[] | undefined {
  const strings: AST.TOMLStringValue[] = [];
  const enterNode = (node: AST.TOMLNode) => {
    if (node.type === "TOMLValue" && node.kind === "string") {
      strings.push(node);
    }
  };
  try {
    traverseNodes(parsed(text), { enterNode, leaveNode: () => undefined });
    return strings;
  } catch {
    return undefined;
  }
}

/** Returns the paths that the text gives a value, in order. It has none while it is not TOML. */
export function pathsIn(text: string): string[] {
  try {
    return [...outlineOf(text).values.keys()];
  } catch {
    return [];
  }
}

function addition(text: string, holder: Holder, entry: string): Change {
  const last = holder.body.findLast((node) => node.type === "TOMLKeyValue");
  const at = (place: number, insert: string) => ({ from: place, to: place, insert });
  if (holder.type === "TOMLInlineTable") {
    return last ? at(last.range[1], `, ${entry}`) : at(holder.range[0] + 1, ` ${entry} `);
  }
  if (!last && holder.type === "TOMLTopLevelTable") {
    return at(0, `${entry}\n`);
  }
  const lineEnd = text.indexOf("\n", (last ?? holder).range[1]);
  return at(lineEnd < 0 ? text.length : lineEnd, `\n${entry}`);
}

/** Returns the change that gives `path` this value. It throws if the text is not TOML. */
export function settingChange(text: string, path: string, value: Value): Change {
  const { values, holders } = outlineOf(text);
  const written = values.get(path);
  if (written) {
    return { from: written.range[0], to: written.range[1], insert: tomlOf(value) };
  }
  const keys = path.split(".");
  const table = keys.slice(0, -1).join(".");
  for (let depth = keys.length - 1; depth >= 0; depth--) {
    const holder = holders.get(keys.slice(0, depth).join("."));
    const isNewTable =
      depth === 0 && table !== "" && ![...values.keys()].some((known) => known.startsWith(`${table}.`));
    if (holder && !isNewTable) {
      return addition(text, holder, `${keys.slice(depth).join(".")} = ${tomlOf(value)}`);
    }
  }
  const gap = text.endsWith("\n") ? "\n" : "\n\n";
  return { from: text.length, to: text.length, insert: `${gap}[${table}]\n${keys.at(-1) ?? ""} = ${tomlOf(value)}\n` };
}

/** Groups that are smaller than this cost little, and are often a piece's few large figures. */
const SMALLEST_CROWD = 2000;

/** Returns the changes that leave a quarter of each crowd. */
export function fewerAgentsChanges(text: string): Change[] {
  const counts = [...outlineOf(text).values].flatMap(([path, node]) => {
    const [, table] = /^((?:flock|mites|ants)\.[^.]+)\.(?:count|capacity)$/.exec(path) ?? [];
    return table !== undefined && node.type === "TOMLValue" && node.kind === "integer" ? [{ table, node }] : [];
  });
  // A count and a capacity shrink together, so that the one still fits the other.
  const crowds = new Set(counts.filter(({ node }) => node.value >= SMALLEST_CROWD).map(({ table }) => table));
  return counts
    .filter(({ table }) => crowds.has(table))
    .map(({ node: { range, value } }) => {
      const insert = Math.ceil(value / 4)
        .toLocaleString("en")
        .replaceAll(",", "_");
      return { from: range[0], to: range[1], insert };
    });
}
