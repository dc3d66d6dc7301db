// The dialog of the built-in scenes, and of the pieces that this browser keeps.

import { byId, make } from "./dom.js";
import { reportError } from "./notices.js";
import { type Example, type Project, examples } from "./project.js";
import { deleteProject, storedProjects } from "./storage.js";

const dialog = byId("gallery", HTMLDialogElement);

function link(hash: string, ...children: Node[]): HTMLElement {
  return make("a", { href: hash, onclick: () => dialog.close() }, ...children);
}

function exampleCard({ name, about }: Example): HTMLElement {
  const picture = make("img", { loading: "lazy", src: `gallery/${name}.jpg`, alt: "" });
  return make("li", {}, link(`#example=${name}`, picture, make("b", {}, name), make("small", {}, about)));
}

function projectCard({ id = "", name, changed = 0 }: Project): HTMLElement {
  const date = new Date(changed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const remove = () => {
    if (confirm(`Delete your “${name}” of ${date}?`)) {
      deleteProject(id).then(() => card.remove(), reportError);
    }
  };
  const opener = link(`#piece=${id}`, make("b", {}, name), make("small", {}, date));
  const card = make("li", {}, opener, make("button", { ariaLabel: `Delete ${name}`, onclick: remove }, "×"));
  return card;
}

export function openGallery(): void {
  byId("examples", HTMLElement).replaceChildren(...examples.map(exampleCard));
  const showOwn = (projects: Project[]) =>
    byId("own-projects", HTMLElement).replaceChildren(...projects.map(projectCard));
  storedProjects().then(showOwn, reportError);
  dialog.showModal();
}
