// For bench/lab.py: lab.js URL prints the milliseconds until the list has loaded and its filter has
// found a study, for three loads.
import { Lab } from "../tests/browser/lab.js";

const lab = new Lab();
const times = [];
try {
  for (let load = 0; load < 3; load++) {
    const page = await lab.newPage();
    const start = performance.now();
    await page.goto(process.argv[2]);
    await page.getByLabel("Filter by name").fill("ended-499");
    await page.waitForSelector("a[href*='ended-499']");
    times.push(performance.now() - start);
    await page.close();
  }
  console.log(JSON.stringify(times));
} finally {
  await lab.close();
}
