import { readFileSync } from "node:fs";
import { Pack } from "./shadercc_pack.mjs";
const bytes = new Uint8Array([7, ...readFileSync(0)]).subarray(1);
const listed = (each) => [each.name, each.stage, each.variant, each.target, each.text];
const loaded = [];
for await (const each of await Pack.open(bytes)) loaded.push(listed(each));
console.log(JSON.stringify([loaded, Array.from(await Pack.open(bytes, { inflateAll: true }), listed)]));
