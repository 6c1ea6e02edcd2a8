// Prints the error that a pack's first shader gives, and then how far the process grew, in MB.
import { readFileSync } from "node:fs";
import { Pack } from "./shadercc_pack.mjs";
const bytes = readFileSync(0), before = process.resourceUsage().maxRSS;
try {
    for await (const _ of await Pack.open(bytes)) break;
} catch (error) {
    console.log(error.message);
}
console.log((process.resourceUsage().maxRSS - before) >> 10);
