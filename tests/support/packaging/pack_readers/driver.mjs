// Answers the JSON that tests/support/packaging/packs.py writes. Anything thrown but a PackError ends it.
import { readFileSync } from "node:fs";
import { Pack, PackError } from "./shadercc_pack.mjs";

const OPENERS = {
  new: (buffer) => new Pack(buffer),
  open: (buffer) => Pack.open(buffer),
  inflateAll: (buffer) => Pack.open(buffer, { inflateAll: true }),
};

async function attemptEach(inputs, action) {
  const results = [];
  for (const input of inputs) {
    try {
      results.push(await action(input));
    } catch (error) {
      if (!(error instanceof PackError)) throw error;
      results.push(error.message);
    }
  }
  return results;
}

const { packs, lookups, opener, method } = JSON.parse(readFileSync(0, "utf8"));
const answers = await attemptEach(packs, async (hex) => {
  const pack = await OPENERS[opener](new Uint8Array(Buffer.from(hex, "hex")).buffer);
  return attemptEach(lookups, async (lookup) => {
    const { format, code, reflection } = method === "find" ? pack.find(...lookup) : await pack.load(...lookup);
    return [format, Buffer.from(code).toString("hex"), reflection];
  });
});
console.log(JSON.stringify(answers));
