// Serves the playground on localhost, which browsers trust with WebGPU.

import { fileURLToPath } from "node:url";

import { preview } from "vite";

const server = await preview({
  configFile: false,
  root: fileURLToPath(new URL(".", import.meta.url)),
  appType: "mpa",
  build: { outDir: "site" },
  preview: { host: "localhost", port: Number(process.env.PORT ?? 8080) },
});
server.printUrls();
