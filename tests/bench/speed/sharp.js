// Usage: node sharp.js PEERS PICTURE RUNS
// Prints the microseconds, on the clock and of CPU, of each thumbnail that a warm sharp makes.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [peers, picture, runs] = process.argv.slice(2);
const sharp = createRequire(`${peers}/`)("sharp");
// Or only the first run would decode.
sharp.cache(false);

for (let run = 0; run < Number(runs); run++) {
  const [began, before] = [performance.now(), process.cpuUsage()];
  await sharp(readFileSync(picture)).resize({ width: 390 }).webp().toBuffer();
  const { user, system } = process.cpuUsage(before);
  console.log(Math.round((performance.now() - began) * 1000), user + system);
}
