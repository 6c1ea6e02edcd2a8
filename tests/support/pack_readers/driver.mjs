// Answers the JSON that tests/support/packs.py writes. Anything thrown but a PackError ends it.
import { readFileSync } from "node:fs";
import { Pack, PackError } from "./shadercc_pack.mjs";

function attempt(action) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof PackError)) throw error;
    return error.message;
  }
}

const { packs, lookups } = JSON.parse(readFileSync(0, "utf8"));
const answers = packs.map((hex) =>
  attempt(() => {
    const pack = new Pack(new Uint8Array(Buffer.from(hex, "hex")).buffer);
    return lookups.map((lookup) =>
      attempt(() => {
        const { format, code, reflection } = pack.find(...lookup);
        return [format, Buffer.from(code).toString("hex"), reflection];
      }),
    );
  }),
);
console.log(JSON.stringify(answers));
