import { readFileSync } from "node:fs";
import { Pack } from "./shadercc_pack.mjs";
const bytes = new Uint8Array([7, ...readFileSync(0)]).subarray(1);
const pack = new Pack(bytes), entries = [...pack];
let differing;
try { pack.axes("pbr"); } catch (error) { differing = error.message; }
console.log(JSON.stringify({
    names: pack.names, targets: pack.targets, differing,
    axes: [pack.axes("pbr", "web"), pack.axes("post/blur.comp")],
    entries: entries.map((each) => [each.name, each.stage, each.variant, each.target, each.text]),
    inPlace: entries.every((each) => each.code.buffer === bytes.buffer),
}));
