// The text of a scene and of its rules, with any mistake marked in place.

import { isolateHistory } from "@codemirror/commands";
import { StreamLanguage } from "@codemirror/language";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type TransactionSpec } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { EditorView, basicSetup } from "codemirror";
import { ThrongError } from "throng";

import { byId, messageOf } from "./dom.js";
import { baseName, isRule } from "./project.js";
import type { Change } from "./scene-text.js";

/** Marks a change that the page made, and not the keyboard. */
const madeByPage = Annotation.define<boolean>();

export class Editor {
  /** Called after each change to a file. */
  onChange?: (file: string, text: string, isTyped: boolean) => void;
  readonly #states = new Map<string, EditorState>();
  readonly #message = byId("mistake", HTMLElement);
  readonly #view = new EditorView({
    parent: byId("editor", HTMLElement),
    dispatchTransactions: (transactions, view) => {
      view.update(transactions);
      this.#states.set(this.#shown, view.state);
      const change = transactions.find((transaction) => transaction.docChanged);
      if (change) {
        this.onChange?.(this.#shown, view.state.doc.toString(), !change.annotation(madeByPage));
      }
    },
  });
  #shown = "";

  get hasMistake(): boolean {
    return this.#message.hidden === false;
  }

  /** Forgets every file. Another must be opened and shown next. */
  closeAll(): void {
    this.#states.clear();
    this.#message.hidden = true;
  }

  /** Opens a file. If it is open already, its text is replaced in a step that can be undone. */
  open(file: string, text: string): void {
    const state = this.#states.get(file);
    if (!state) {
      // WGSL's comments, numbers and most of its keywords are Rust's.
      const language = StreamLanguage.define(isRule(file) ? rust : toml);
      const label = EditorView.contentAttributes.of({ "aria-label": file });
      const extensions = [basicSetup, EditorView.lineWrapping, language, lintGutter(), oneDark, label];
      this.#states.set(file, EditorState.create({ doc: text, extensions }));
    } else if (!state.doc.eq(state.toText(text))) {
      const changes = { from: 0, to: state.doc.length, insert: text };
      this.#update(file, { changes, annotations: [madeByPage.of(true), isolateHistory.of("full")] });
    }
  }

  show(file: string): void {
    const state = this.#states.get(file);
    if (state) {
      this.#shown = file;
      this.#view.setState(state);
    }
  }

  text(file: string): string {
    return this.#states.get(file)?.doc.toString() ?? "";
  }

  /** Changes a file, in a step that can be undone. */
  change(file: string, changes: Change[]): void {
    this.#update(file, { changes, annotations: madeByPage.of(true) });
  }

  /** Shows what a world could not be built for; or with `undefined`, that nothing is wrong. */
  showMistake(thrown: unknown): void {
    this.#message.hidden = thrown === undefined;
    this.#message.textContent = thrown === undefined ? "" : messageOf(thrown);
    for (const [file, state] of this.#states) {
      const diagnostics: Diagnostic[] = [];
      if (thrown instanceof ThrongError && baseName(thrown.file ?? "") === baseName(file) && thrown.span) {
        const [from = 0, to = 0] = thrown.span.map((offset) => Math.min(offset, state.doc.length));
        diagnostics.push({ from, to, severity: "error", message: thrown.message });
      }
      this.#update(file, setDiagnostics(state, diagnostics));
    }
  }

  #update(file: string, update: TransactionSpec): void {
    const transaction = this.#states.get(file)?.update(update);
    if (transaction && file === this.#shown) {
      this.#view.dispatch(transaction);
    } else if (transaction) {
      this.#states.set(file, transaction.state);
      if (transaction.docChanged) {
        this.onChange?.(file, transaction.newDoc.toString(), false);
      }
    }
  }
}
