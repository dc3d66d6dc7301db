// The projects that the browser keeps.

import { createStore, del, get, set, update, values } from "idb-keyval";

import type { Project } from "./project.js";

/** Each project with its text files alone, which is cheap to write at every keystroke. */
const texts = createStore("throng-texts", "projects");
/** Each project's files, as they were when one was last added. */
const attachments = createStore("throng-attachments", "projects");
/** The id under which each set of files has been written. */
const writtenFiles = new WeakMap<Project["files"], string>();

function newId(): string {
  return Math.random().toString(36).slice(2);
}

/** Keeps a project. If another tab has changed it meanwhile, it gets a new `id`, so that both are kept. */
export async function storeProject(project: Project): Promise<void> {
  const id = (project.id ??= newId());
  const replace = (stored?: Project): Project => {
    if (stored && stored.changed !== project.changed) {
      project.id = project.id === id ? newId() : project.id;
      return stored;
    }
    if (!stored) {
      // The project may have been deleted while it was open.
      writtenFiles.delete(project.files);
    }
    project.changed = Date.now();
    return { ...project, files: new Map([...project.files].filter(([, file]) => typeof file === "string")) };
  };
  await update(id, replace, texts);
  if (project.id !== id) {
    await storeProject(project);
  } else if (writtenFiles.get(project.files) !== id) {
    writtenFiles.set(project.files, id);
    await set(id, project.files, attachments);
  }
}

export async function storedProject(id: string): Promise<Project> {
  const project = await get<Project>(id, texts);
  if (!project) {
    throw new Error("That address is of a piece that this browser does not have. To send a piece, use Share.");
  }
  const files = new Map([...((await get<Project["files"]>(id, attachments)) ?? []), ...project.files]);
  return { ...project, files };
}

/** Returns the projects with their text files alone, the latest first. */
export async function storedProjects(): Promise<Project[]> {
  const projects = await values<Project>(texts);
  return projects.sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));
}

export async function deleteProject(id: string): Promise<void> {
  await Promise.all([del(id, texts), del(id, attachments)]);
}
