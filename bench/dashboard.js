// How soon each page is usable with 100,000 individuals, and what an open page costs a search.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Lab } from "../tests/browser/lab.js";

const pages = {
  "": "canvas",
  populations: "canvas",
  individuals: "tbody tr",
  "individuals?sort=origin&offset=90000": "tbody tr",
  "individuals/50000": ".lineage",
  cluster: "canvas",
};
const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
const lab = new Lab();

async function timePages(page) {
  const router = await lab.start(["router", "--port=0"]).url();
  const producer = lab.start(["producer", router, "--out=study", "--port=0"]);
  const url = await producer.url();
  console.log("| page | ms until usable |\n| --- | ---: |");
  for (const [path, ready] of Object.entries(pages)) {
    const times = [];
    for (let round = 0; round < 3; round++) {
      await page.goto("about:blank");
      const start = performance.now();
      await page.goto(`${url}/#/${path}`);
      await page.locator(ready).first().waitFor();
      times.push(performance.now() - start);
    }
    console.log(`| \`#/${path}\` | ${median(times).toFixed(0)} |`);
  }
  await producer.stop();
}

/** The hardest case: a search that the producer limits, with the browser on the same cores. */
async function timeSearch(page) {
  const url = await lab.start(["search", "--out=study"]).url();
  const rateWith = async (address) => {
    const study = async () => (await fetch(`${url}/v1/study`)).json();
    await page.goto(address);
    await sleep(1000);
    const before = await study();
    await sleep(5000);
    const after = await study();
    return (after.evaluations - before.evaluations) / (after.seconds - before.seconds);
  };
  let [closed, open] = [0, 0];
  const paths = [...Object.keys(pages), ...Object.keys(pages)];
  for (const path of paths) {
    closed += (await rateWith("about:blank")) / paths.length;
    open += (await rateWith(`${url}/#/${path}`)) / paths.length;
  }
  console.log(
    `\nEvaluations a second: ${closed.toFixed(0)} with no page open and ${open.toFixed(0)} with one, ${(100 - (100 * open) / closed).toFixed(1)}% fewer.`,
  );
}

try {
  writeFileSync(join(lab.folder, "study.json"), '{"problem": "bitvector"}');
  await lab.start(["search", "study.json", "--evaluations=100000", "--out=study"]).finish();
  const page = await lab.newPage();
  await timePages(page);
  await timeSearch(page);
} finally {
  await lab.close();
}
