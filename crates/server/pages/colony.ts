// Starts the colony game's client, which is all in WebAssembly.

import start from "generated:client";

await start({ module_or_path: new URL("client.wasm", import.meta.url) });
