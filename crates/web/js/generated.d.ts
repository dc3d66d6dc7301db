// The modules that wasm-bindgen writes into `../generated`. `../build.js` gives them these names.

declare module "generated:*" {
  type Bindings = import("./bindings.js").Bindings;
  const start: Bindings["default"];
  export default start;
  export const onPanic: Bindings["onPanic"];
  export const Draft: Bindings["Draft"];
  export const Session: Bindings["Session"];
}
