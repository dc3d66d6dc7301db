// What wasm-bindgen writes for the client.

declare module "generated:client" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;
}
